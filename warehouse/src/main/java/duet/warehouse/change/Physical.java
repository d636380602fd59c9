package duet.warehouse.change;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.StoredTable;
import duet.warehouse.Session;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A stored table as the catalog has it now.
 *
 * @param layout its files, its columns' numbers and types, and which of them are copied
 * @param types its columns' types
 * @param segmentFiles the relation that counts an append-optimized table's modifications
 */
public record Physical(
        StoredTable table,
        long oid,
        String layout,
        List<Long> types,
        boolean unlogged,
        @Nullable String segmentFiles,
        long bytes) {
    private static final String QUERY = """
            select n.nspname, c.relname, c.oid, c.relfilenode, c.relpersistence = 'u', %s,
                   array(select attnum || ':' || atttypid || ':' || atttypmod from pg_attribute
                         where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum)
            from pg_class c join pg_namespace n on n.oid = c.relnamespace where c.relname = any (?::name[])""";

    /** Looks the tables up. Call it with them locked. */
    public static Map<TableName, Physical> read(Session session, Collection<StoredTable> tables) {
        if (tables.isEmpty()) {
            return Map.of();
        }
        Map<TableName, StoredTable> wanted = Maps.uniqueIndex(tables, StoredTable::name);
        List<Physical> found = new ArrayList<>();
        session.forEach(
                QUERY.formatted(
                        session.dialect().hasSegments()
                                ? "(select nullif(segrelid, 0)::regclass::text from pg_appendonly where relid = c.oid)"
                                : "null"),
                row -> {
                    StoredTable table = wanted.get(new TableName(row.getString(1), row.getString(2)));
                    if (table != null) {
                        List<String> columns =
                                List.of((String[]) row.getArray(7).getArray());
                        List<Long> types = columns.stream()
                                .map(column -> Long.valueOf(column.split(":")[1]))
                                .toList();
                        found.add(new Physical(
                                table,
                                row.getLong(3),
                                row.getString(4) + columns + table.columns(),
                                types,
                                row.getBoolean(5),
                                row.getString(6),
                                0));
                    }
                },
                tables.stream().map(table -> table.name().name()).toList());
        Map<Long, Long> sizes = sizes(session, Lists.transform(found, Physical::oid));
        Map<TableName, Physical> byName = new LinkedHashMap<>();
        found.forEach(one -> byName.put(
                one.table.name(),
                new Physical(
                        one.table,
                        one.oid,
                        one.layout,
                        one.types,
                        one.unlogged,
                        one.segmentFiles,
                        sizes.getOrDefault(one.oid, 0L))));
        for (TableName missing : Sets.difference(wanted.keySet(), byName.keySet())) {
            throw Problem.BUSY.error(missing, "it was dropped or renamed meanwhile");
        }
        return byName;
    }

    public static long bytes(Collection<Physical> tables) {
        return tables.stream().mapToLong(Physical::bytes).sum();
    }

    /** On Greenplum's coordinator the size function would ask the segments once for each table. */
    private static Map<Long, Long> sizes(Session session, List<Long> oids) {
        Map<Long, Long> sizes = new HashMap<>();
        session.forEach(
                "select oid, pg_table_size(oid) from "
                        + (session.dialect().hasSegments() ? "gp_dist_random('pg_class')" : "pg_class")
                        + " where oid = any (?::oid[])",
                row -> sizes.merge(row.getLong(1), row.getLong(2), Long::sum),
                oids);
        return sizes;
    }
}
