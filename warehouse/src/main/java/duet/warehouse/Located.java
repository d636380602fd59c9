package duet.warehouse;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import duet.model.TableName;
import duet.warehouse.dialect.Phrase;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * What a name means in a catalog.
 *
 * @param root the partitioned table that it is part of, or else its own name
 */
public record Located(long oid, TableName root, Form form) {
    private static final String QUERY = """
            select n.nspname, c.relname, c.oid, %s, %s,
                   (select array[rn.nspname::text, r.relname::text]
                    from pg_class r join pg_namespace rn on rn.oid = r.relnamespace where r.oid = %s) as root
            from pg_class c join pg_namespace n on n.oid = c.relnamespace
            where c.relname = any (?::name[]) and c.relkind not in ('i', 'I', 'c', 't') and n.nspname::text = any (?::text[])""";

    /** What LOCK makes of it. */
    public enum Form {
        PLAIN,
        PARTITIONED,
        /** LOCK refuses it, or would take more than it and its partitions. */
        UNLOCKABLE
    }

    public boolean lockable() {
        return form != Form.UNLOCKABLE;
    }

    public boolean partitioned() {
        return form == Form.PARTITIONED;
    }

    /** Leaves out the names that mean nothing. */
    public static Map<TableName, Located> find(Session session, Collection<TableName> names) {
        return findLater(session, names).get();
    }

    /** Asks along with the next statement. */
    public static Supplier<Map<TableName, Located>> findLater(Session session, Collection<TableName> names) {
        Set<TableName> wanted = Set.copyOf(names);
        Supplier<List<Map.Entry<TableName, Located>>> rows = session.later(
                QUERY.formatted(
                        session.sql(Phrase.IS_PARTITIONED),
                        session.sql(Phrase.IS_LOCKABLE),
                        session.sql(Phrase.ROOT_OF, "c.oid")),
                row -> {
                    List<String> root = Cells.texts(row, "root");
                    Form form = row.getBoolean(4) ? Form.PARTITIONED : row.getBoolean(5) ? Form.PLAIN : Form.UNLOCKABLE;
                    return Map.entry(
                            new TableName(row.getString(1), row.getString(2)),
                            new Located(row.getLong(3), new TableName(root.get(0), root.get(1)), form));
                },
                names.stream().map(TableName::name).distinct().toList(),
                names.stream().map(TableName::schema).distinct().toList());
        return () -> new TreeMap<>(Maps.filterKeys(ImmutableMap.copyOf(rows.get()), wanted::contains));
    }

    /** A name that was not found is its own root. */
    public static TableName rootOf(TableName name, Map<TableName, Located> found) {
        return Optional.ofNullable(found.get(name)).map(Located::root).orElse(name);
    }

    /** Locks tables with their partitions, but not their inheritance children, which are tables of their own. It goes with the next statement. */
    public static void lock(Session session, Map<TableName, Located> tables, String mode) {
        String targets = tables.entrySet().stream()
                .filter(table -> table.getValue().lockable())
                .map(table -> (table.getValue().partitioned() ? "" : "only ")
                        + table.getKey().sql())
                .collect(joining(", "));
        if (!targets.isEmpty()) {
            session.defer("lock " + targets + " in " + mode);
        }
    }
}
