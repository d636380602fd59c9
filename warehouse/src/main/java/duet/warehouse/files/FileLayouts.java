package duet.warehouse.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.files.FileLayout;
import duet.warehouse.Cells;
import duet.warehouse.Session;
import duet.warehouse.change.Physical;
import duet.warehouse.dialect.Capability;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Says which append-optimized tables are known to mean the same on another server, byte for byte. */
public final class FileLayouts {
    // These hold no OID but that of a built-in type, and neither do their arrays.
    private static final String SAFE_TYPES = """
            bool, bytea, char, name, int2, int4, int8, oid, float4, float8, numeric, money, complex, text, bpchar, varchar, json, jsonb, xml, \
            date, time, timetz, timestamp, timestamptz, interval, uuid, bit, varbit, inet, cidr, macaddr, tsvector, tsquery, \
            point, line, lseg, path, box, polygon, circle, int4range, int8range, numrange, daterange, tsrange, tstzrange""";
    private static final String TYPES = """
            select t.oid, typtype, typbasetype, format_type(typbasetype, typtypmod), format_type(t.oid, null),
                t.oid < 10000 and (typname = any (safe) or typname ~ '^_' and substr(typname, 2) = any (safe)),
                array(select unnest(array[e.oid::text, enumlabel::text]) from pg_enum e where enumtypid = t.oid) as labels
            from pg_type t, (select '{%s}'::text[]) s (safe) where t.oid = any (?::oid[])""".formatted(SAFE_TYPES);
    private static final String TABLES = """
            select relid, columnstore, blocksize, nullif(nullif(compresstype, ''), 'none'), checksum,
                safefswritesize = 0 and current_setting('integer_datetimes')::boolean,
                array(select unnest(array[attnum::text, (select format_type(min(oid), -1) from pg_type
                        where oid < 10000 and typtype = 'b' and typlen = attlen and typalign = attalign)])
                    from pg_attribute where attrelid = relid and attisdropped and not columnstore) as dropped
            from pg_appendonly where relid = any (?::oid[])""";
    /** Printing drops an XML value's first newline, and a "char" need not be text. */
    private static final Pattern PRINTS_LOOSELY = Pattern.compile("(xml|\"char\"|tsquery)(\\[])?");
    /** A load tries them one after the other. */
    private static final int MOST_LABELS = 200;

    private final Session session;
    private final Map<Long, Type> types = new HashMap<>();

    /** Whether a table may go as files. */
    public sealed interface Verdict {}

    /** It may. {@code printsExactly} says whether its values survive a trip through text. */
    public record Fit(FileLayout layout, boolean printsExactly) implements Verdict {}

    /** It may not. */
    public record Unfit(String why) implements Verdict {}

    /** {@code base} is 0 unless it is a domain. */
    private record Type(
            String name, boolean safe, long base, String baseName, Optional<SortedMap<Long, String>> labels) {}

    private FileLayouts(Session session) {
        this.session = session;
    }

    public static boolean areKnownTo(Session session) {
        return session.has(Capability.KNOWN_FILES);
    }

    /** Call it with the tables locked. */
    public static Map<TableName, Verdict> of(Session session, List<Physical> tables) {
        Map<TableName, Verdict> verdicts = new HashMap<>();
        if (!areKnownTo(session)) {
            tables.forEach(
                    table -> verdicts.put(table.table().name(), new Unfit("Duet does not know this server's files")));
        } else if (!tables.isEmpty()) {
            FileLayouts layouts = new FileLayouts(session);
            layouts.describe(tables.stream()
                    .map(Physical::types)
                    .distinct()
                    .flatMap(List::stream)
                    .collect(toSet()));
            Map<Long, Physical> byOid = Maps.uniqueIndex(tables, Physical::oid);
            session.forEach(
                    TABLES,
                    row -> {
                        Physical table = requireNonNull(byOid.get(row.getLong(1)));
                        verdicts.put(table.table().name(), layouts.judge(table, row));
                    },
                    byOid.keySet());
        }
        return verdicts;
    }

    private void describe(Set<Long> oids) {
        Set<Long> bases = new HashSet<>();
        session.forEach(
                TYPES,
                row -> {
                    SortedMap<Long, String> labels = new TreeMap<>();
                    Lists.partition(Cells.texts(row, "labels"), 2)
                            .forEach(pair -> labels.put(Long.valueOf(pair.get(0)), pair.get(1)));
                    types.put(
                            row.getLong(1),
                            new Type(
                                    row.getString(5),
                                    row.getBoolean(6),
                                    row.getLong(3),
                                    row.getString(4),
                                    Optional.of(labels)
                                            .filter(found -> !found.isEmpty() && found.size() <= MOST_LABELS)));
                    bases.add(row.getLong(3));
                },
                oids);
        bases.removeIf(base -> base == 0 || types.containsKey(base));
        if (!bases.isEmpty()) {
            describe(bases);
        }
    }

    private Verdict judge(Physical table, ResultSet row) throws SQLException {
        List<String> dropped = Cells.texts(row, "dropped");
        if (!row.getBoolean(5)) {
            return new Unfit("its files have no checksums");
        }
        if (!row.getBoolean(6) || dropped.contains(null) || table.types().isEmpty()) {
            return new Unfit("its files have an unusual layout");
        }
        if (table.toastBytes() > 0) {
            return new Unfit("it keeps large values beside its files");
        }
        FileLayout layout = new FileLayout(
                row.getBoolean(2)
                        ? FileLayout.COLUMNAR
                        : "orientation = row, blocksize = " + row.getInt(3)
                                + (row.getString(4) == null ? "" : ", compresstype = " + Sql.literal(row.getString(4))),
                new TreeMap<>(),
                new TreeMap<>(),
                new TreeMap<>());
        Lists.partition(dropped, 2).forEach(pair -> layout.dropped().put(Integer.valueOf(pair.get(0)), pair.get(1)));
        return addTypes(table, layout);
    }

    private Verdict addTypes(Physical table, FileLayout layout) {
        boolean printsExactly = true;
        for (int i = 0; i < table.types().size(); i++) {
            String column = table.table().columns().get(i);
            Type type = requireNonNull(types.get(table.types().get(i)));
            while (type.base() != 0) {
                layout.types().put(column, type.baseName());
                type = requireNonNull(types.get(type.base()));
            }
            printsExactly &= !PRINTS_LOOSELY.matcher(type.name()).matches();
            if (type.labels().isPresent()) {
                layout.types().put(column, "oid");
                layout.labels().put(column, type.labels().get());
            } else if (!type.safe()) {
                return new Unfit("column " + Sql.identifier(column) + " is of type " + type.name());
            }
        }
        return new Fit(layout, printsExactly);
    }
}
