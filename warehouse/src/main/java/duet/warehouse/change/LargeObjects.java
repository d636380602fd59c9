package duet.warehouse.change;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Column;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.model.shape.StoredTable;
import duet.model.shape.Structure;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.dialect.Capability;
import duet.warehouse.dialect.Phrase;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's large objects, which travel as a table that is partitioned by ranges of their OIDs. Where a range ends
 * depends on the objects at that place alone, so a change leaves the other ranges as they were, and they are not sent.
 */
public final class LargeObjects {
    private static final long CATALOG = 2613;
    private static final long END = 1L << 32;
    private static final Pattern RANGE = Pattern.compile("pg_largeobject_(\\d+)_(\\d+)");
    /** An object has a row for each page, and one with no page number for all else. */
    private static final List<Column> COLUMNS = Stream.of(
                    "loid oid", "pageno integer", "data bytea", "owner regrole", "acl aclitem[]", "comment text")
            .map(column -> column.split(" "))
            .map(words -> new Column(words[0], words[1], false, null, null, false, null, false))
            .toList();
    // A range has 16 objects on average, or as many more as keep the ranges few. An object past 8 MB has one to itself.
    private static final String STARTS = """
            select distinct start from (
                select m.oid::bigint as id, hashoid(m.oid) as hash,
                    exists (select from pg_largeobject where loid = m.oid and pageno >= 4096) as large
                from pg_largeobject_metadata m) o,
                (select (2 ^ greatest(4, ceil(log(2, count(*) / 2048 + 1))))::int as size from pg_largeobject_metadata) usual,
                unnest(case when large then array[id, id + 1] when hash % size = 0 then array[id] end) start
            where start < 4294967296 order by 1""";

    private LargeObjects() {}

    public static boolean exist(Session session) {
        return session.has(Capability.LARGE_OBJECTS)
                && session.one("select exists (select from pg_largeobject_metadata)", row -> row.getBoolean(1));
    }

    /** Those of the tables with a column that may refer to a large object, if there is any. */
    public static Set<TableName> referrers(Session session, Map<TableName, Located> tables) {
        if (tables.isEmpty() || !exist(session)) {
            return Set.of();
        }
        Set<Long> referring = Set.copyOf(session.list(
                """
                with recursive used (relation, type) as (
                    select attrelid, atttypid from pg_attribute where attrelid = any (?::oid[]) and attnum > 0
                    union select relation, part from used join pg_type t on t.oid = type,
                        unnest(array[typbasetype, typelem] || array(select atttypid from pg_attribute where attrelid = typrelid and attnum > 0)) part)
                select relation from used where type = 'oid'::regtype""",
                row -> row.getLong(1),
                tables.values().stream().map(Located::oid).toList()));
        return tables.values().stream()
                .filter(table -> referring.contains(table.oid()))
                .map(Located::root)
                .collect(toSet());
    }

    public static Shape shape(Session session) {
        List<Long> bounds = new ArrayList<>(List.of(0L));
        bounds.addAll(session.list(STARTS, row -> row.getLong(1)));
        bounds.add(END);
        TableName root = TableName.LARGE_OBJECTS;
        List<Relation> relations = new ArrayList<>(List.of(relation(root, "RANGE (loid)", null)));
        for (int i = 1; i < bounds.size(); i++) {
            String name = root.name() + "_" + bounds.get(i - 1) + "_" + (bounds.get(i) - 1);
            relations.add(relation(new TableName(root.schema(), name), null, root));
        }
        return new Shape(relations, List.of());
    }

    /** A subquery for the rows of a range. */
    public static String rows(TableName range) {
        return """
                (select oid as loid, null::int as pageno, null::bytea as data, lomowner::regrole as owner, lomacl as acl,
                        obj_description(oid, 'pg_largeobject') as comment from pg_largeobject_metadata where oid %1$s
                 union all select loid, pageno, data, null, null, null from pg_largeobject where loid %1$s) objects""".formatted(within(range));
    }

    /**
     * Replaces a range's objects by the rows that the caller puts into a table. It writes the catalogs directly, because
     * the server's functions keep a lock for each object, and a transaction has room for some thousands.
     */
    public static void load(Session session, TableName range, Consumer<TableName> fillTable) {
        TableName staging = new TableName("pg_temp", "duet_large_objects");
        session.execute("create temp table if not exists " + staging.sql() + " ("
                + COLUMNS.stream()
                        .map(column -> column.name() + " " + column.type())
                        .collect(joining(", "))
                + ") on commit drop");
        fillTable.accept(staging);
        session.execute("""
                delete from pg_largeobject where loid %1$s;
                delete from pg_largeobject_metadata where oid %1$s;
                delete from pg_description where classoid = %3$d and objoid %1$s;
                delete from pg_shdepend where dbid = %4$s and classid = %3$d and objid %1$s;
                insert into pg_largeobject select loid, pageno, data from %2$s where pageno is not null;
                insert into pg_largeobject_metadata select loid, owner, acl from %2$s where pageno is null;
                insert into pg_description select loid, %3$d, 0, comment from %2$s where comment is not null;
                insert into pg_shdepend
                select distinct %4$s, %3$d, loid, 0, 'pg_authid'::regclass::oid, role, (case role when owner then 'o' else 'a' end)::"char"
                from %2$s, lateral (select owner::oid union select unnest(array[grantor, grantee]) from aclexplode(nullif(acl, '{}'))) r (role)
                where pageno is null and role >= 16384;
                truncate %2$s""".formatted(
                        within(range),
                        staging.sql(),
                        CATALOG,
                        "(select oid from pg_database where datname = current_database())"));
    }

    /** A subquery for the xmin of every catalog row of a range. */
    static String versions(TableName range) {
        return """
                (select xmin from pg_largeobject where loid %1$s union all select xmin from pg_largeobject_metadata where oid %1$s
                 union all select xmin from pg_description where classoid = %2$d and objoid %1$s) objects""".formatted(within(range), CATALOG);
    }

    /** Roles are copied by name, and renaming one writes to no object. */
    static List<Physical> measure(Session session, List<StoredTable> ranges) {
        List<Physical> measured = new ArrayList<>();
        for (List<StoredTable> some : Lists.partition(ranges, 100)) {
            session.forEach(
                    IntStream.range(0, some.size())
                            .mapToObj(i -> """
                            select %d, %s, (select count(*) * 2048 from pg_largeobject where loid %3$s),
                                md5(string_agg(distinct concat(lomowner::regrole, lomacl), '')) from pg_largeobject_metadata where oid %3$s""".formatted(
                                            i,
                                            session.sql(Phrase.HISTORY),
                                            within(some.get(i).name())))
                            .collect(joining(" union all ")),
                    row -> {
                        StoredTable range = some.get(row.getInt(1));
                        measured.add(Physical.plain(
                                range,
                                CATALOG,
                                range.name().name(),
                                row.getString(2) + row.getString(4),
                                row.getLong(3)));
                    });
        }
        return measured;
    }

    private static String within(TableName range) {
        Matcher bounds = RANGE.matcher(range.name());
        if (!bounds.matches()) {
            throw Problem.DAMAGED.error(range + " is no range of large objects");
        }
        return "between '" + bounds.group(1) + "' and '" + bounds.group(2) + "'";
    }

    private static Relation relation(TableName name, @Nullable String key, @Nullable TableName parent) {
        return new Relation(
                name,
                Relation.Kind.LARGE_OBJECTS,
                new Structure(false, null, null, List.of(), null, null, key, parent, null, null),
                COLUMNS,
                List.of(),
                "",
                false,
                List.of(),
                List.of());
    }
}
