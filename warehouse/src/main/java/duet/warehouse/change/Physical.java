package duet.warehouse.change;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.model.DuetException;
import duet.model.Pages;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.warehouse.Cells;
import duet.warehouse.Session;
import duet.warehouse.code.Reader;
import duet.warehouse.code.Readers;
import duet.warehouse.dialect.Phrase;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A stored table as the catalog has it now.
 *
 * @param files their names on each node
 * @param history the server's identifier and timeline
 * @param columns as the catalog has them, shared with the tables that have the same
 * @param reader how it may be queried
 * @param toastBytes how many of its bytes are large values that are kept beside it
 */
public record Physical(
        StoredTable table,
        long oid,
        String files,
        String history,
        StoredColumns columns,
        boolean unlogged,
        @Nullable AppendOptimized appendOptimized,
        Reader reader,
        long bytes,
        long toastBytes) {
    private static final String QUERY = """
            select n.nspname, c.relname, c.oid, c.relpersistence = 'u' as unlogged, (select %s) as history, %s as helpers, %s,
                   array(select concat_ws(':', attnum, atttypid, atttypmod%s) from pg_attribute a
                         where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum) as columns
            from pg_class c join pg_namespace n on n.oid = c.relnamespace where c.relname = any (?::name[]) and n.nspname::text = any (?::text[])""";
    private static final int COLUMNS_PER_QUERY = 100_000;

    /** The relations in which each segment lists the table's files and its deleted rows. */
    public record AppendOptimized(String segmentFiles, String visibilityMap) {
        public boolean isColumnar() {
            return segmentFiles.contains("pg_aocsseg");
        }
    }

    /** What the nodes have on disk of one table. */
    private record Files(Set<String> names, long bytes, long toastBytes) {
        Files plus(Files other) {
            return new Files(
                    new TreeSet<>(Sets.union(names, other.names)), bytes + other.bytes, toastBytes + other.toastBytes);
        }
    }

    /** One that needs nothing but its rows' versions as evidence. */
    public static Physical plain(StoredTable table, long oid, String files, String history, long bytes) {
        return new Physical(table, oid, files, history, StoredColumns.NONE, false, null, Reader.DIRECT, bytes, 0);
    }

    /** Looks the tables up. Call it with them locked. */
    public static Map<TableName, Physical> read(Session session, Collection<StoredTable> tables) {
        Map<Boolean, List<StoredTable>> ofLargeObjects =
                tables.stream().collect(Collectors.partitioningBy(table -> table.storage() == Storage.LARGE_OBJECTS));
        Map<TableName, Physical> found = new LinkedHashMap<>();
        Iterables.concat(
                        Iterables.concat(Lists.transform(
                                Pages.of(
                                        requireNonNull(ofLargeObjects.get(false)),
                                        table -> table.columns().size(),
                                        COLUMNS_PER_QUERY),
                                page -> relations(session, page))),
                        LargeObjects.measure(session, requireNonNull(ofLargeObjects.get(true))))
                .forEach(one -> found.put(one.table.name(), one));
        for (StoredTable table : tables) {
            if (!found.containsKey(table.name())) {
                throw Problem.BUSY.error(table.name(), "it was dropped or renamed meanwhile");
            }
        }
        return found;
    }

    public List<Long> types() {
        return columns.types();
    }

    /** Its files, its columns' numbers and types, and which of them are copied. */
    String layout() {
        return columns.equals(StoredColumns.NONE) ? files : files + columns.text() + table.columns();
    }

    public static long bytes(Collection<Physical> tables) {
        return tables.stream().mapToLong(Physical::bytes).sum();
    }

    private static List<Physical> relations(Session session, List<StoredTable> tables) {

        Map<TableName, StoredTable> wanted = Maps.uniqueIndex(tables, StoredTable::name);
        Readers readers = new Readers(session);
        Map<Long, Function<Files, Physical>> found = new LinkedHashMap<>();
        session.forEachLater(
                QUERY.formatted(
                        session.sql(Phrase.HISTORY),
                        session.sql(Phrase.APPEND_OPTIMIZED_HELPERS),
                        Readers.columns(session),
                        session.sql(Phrase.COLUMN_REWRITE)),
                row -> {
                    StoredTable table = wanted.get(new TableName(row.getString(1), row.getString(2)));
                    if (table != null) {
                        found.put(row.getLong("oid"), describe(readers, table, row));
                    }
                },
                tables.stream().map(table -> table.name().name()).toList(),
                tables.stream().map(table -> table.name().schema()).distinct().toList());
        Map<Long, Files> files = files(session, wanted.keySet());
        return found.entrySet().stream()
                .filter(table -> files.containsKey(table.getKey()))
                .map(table -> table.getValue().apply(requireNonNull(files.get(table.getKey()))))
                .toList();
    }

    private static Function<Files, Physical> describe(Readers readers, StoredTable table, ResultSet row)
            throws SQLException {
        long oid = row.getLong("oid");
        boolean unlogged = row.getBoolean("unlogged");
        String history = row.getString("history");
        List<String> helpers = Cells.texts(row, "helpers");
        Readers.Facts facts = Readers.Facts.of(row);
        StoredColumns columns = StoredColumns.of(Cells.texts(row, "columns"));
        return files -> new Physical(
                table,
                oid,
                files.names().toString(),
                history,
                columns,
                unlogged,
                helpers.isEmpty() ? null : new AppendOptimized(helpers.get(0), helpers.get(1)),
                readers.choose(table.name(), facts),
                files.bytes(),
                files.toastBytes());
    }

    /** On Greenplum's coordinator the size function would ask the segments once for each table. */
    private static Map<Long, Files> files(Session session, Set<TableName> tables) {
        Map<Long, Files> files = new HashMap<>();
        try {
            session.forEach(
                    "select oid, pg_table_size(oid), case when reltoastrelid <> 0 then pg_relation_size(reltoastrelid) end, "
                            + session.sql(Phrase.FILE_NAME) + " from "
                            + session.sql(Phrase.ON_STORAGE_NODES, "pg_class")
                            + " where oid = any (?::text[]::regclass[]::oid[])",
                    row -> files.merge(
                            row.getLong(1),
                            new Files(Set.of(row.getString(4)), row.getLong(2), row.getLong(3)),
                            Files::plus),
                    tables.stream().map(TableName::sql).toList());
        } catch (DuetException e) {
            throw e.problem() == Problem.MISSING_PREREQUISITE
                    ? Problem.BUSY
                            .error("it was dropped or renamed meanwhile", e)
                            .aboutTheOnly(tables)
                    : e;
        }
        return files;
    }
}
