package duet.warehouse;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import duet.model.TableName;
import duet.warehouse.dialect.Phrase;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What tables take on disk, with their partitions. */
public final class Sizes {
    private static final String TREES = """
            with recursive tree (root, id) as (
                select id, id from unnest(?::oid[]) id union all select root, inhrelid from pg_inherits, tree where inhparent = id)
            select root, id from tree""";

    /** A segment process that starts for a query inherits no lock_timeout, so the query sets it where the size is taken. */
    private static final String SIZES = """
            select oid, pg_table_size(case when set_config('lock_timeout', '1ms', true) is not null then oid end), relnatts
            from %s where oid = any (?::oid[])""";

    /** A job holds its tables' definitions, so wide leaves weigh something even when they are empty. */
    private static final int BYTES_PER_COLUMN = 256;

    private Sizes() {}

    /** Call it in a transaction. It waits for no lock, and leaves out all of them if one is locked. */
    public static Map<TableName, Long> of(Session session, Map<TableName, Located> tables) {
        Map<Long, Long> rootOf = new HashMap<>();
        tables.values().forEach(table -> rootOf.put(table.oid(), table.oid()));
        List<Long> partitioned = tables.values().stream()
                .filter(Located::partitioned)
                .map(Located::oid)
                .toList();
        if (!partitioned.isEmpty()) {
            session.forEach(TREES, row -> rootOf.put(row.getLong(2), row.getLong(1)), partitioned);
        }
        Map<Long, Long> bytes = new HashMap<>();
        Set<Long> described = new HashSet<>();
        session.execute("savepoint sizes");
        boolean known = session.unlessBusy(() -> session.forEach(
                SIZES.formatted(session.sql(Phrase.ON_STORAGE_NODES, "pg_class")),
                row -> bytes.merge(
                        requireNonNull(rootOf.get(row.getLong(1))),
                        row.getLong(2) + (described.add(row.getLong(1)) ? BYTES_PER_COLUMN * row.getLong(3) : 0),
                        Long::sum),
                rootOf.keySet()));
        session.execute("rollback to sizes; release sizes");
        return known
                ? Map.copyOf(Maps.transformValues(tables, table -> bytes.getOrDefault(table.oid(), 0L)))
                : Map.of();
    }
}
