package duet.warehouse.dump;

import duet.model.Sql;
import duet.model.shape.Storage;
import duet.warehouse.Session;
import duet.warehouse.change.Physical;
import duet.warehouse.dialect.Capability;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.LongStream;

/** Lets several sessions read one heap of PostgreSQL's under one snapshot, each its own pages. */
public final class PageRanges {
    private static final int MOST = 16;
    private static final String QUERY = """
            select pg_relation_size('%d'::oid) / current_setting('block_size')::int, current_setting('max_parallel_workers_per_gather')::int""";

    private PageRanges() {}

    /** The conditions that split its rows, as far as the server lets one query use processes. None if it stays whole. */
    public static List<String> of(Session session, Physical table, long leastBytesEach, IntSupplier hostsLanes) {
        long wanted = Math.min(MOST, table.bytes() / Math.max(1, leastBytesEach));
        if (wanted < 2
                || !session.has(Capability.PARALLEL_READS)
                || !session.has(Capability.PAGE_RANGES)
                || table.table().storage() != Storage.HEAP) {
            return List.of();
        }
        long lanes = Math.min(wanted, hostsLanes.getAsInt());
        return session.one(
                QUERY.formatted(table.oid()), row -> split(row.getLong(1), Math.min(lanes, row.getLong(2) + 1)));
    }

    public static String shareSnapshot(Session dump) {
        return dump.one("select pg_export_snapshot()", row -> row.getString(1));
    }

    /** It fails at once if ETL is waiting for the table: the server cannot see that the dump would be waiting for both. */
    public static void join(Session helper, String snapshot, Physical table) {
        helper.beginRepeatableRead();
        helper.execute("set local lock_timeout = '5ms'; lock only "
                + table.table().name().sql() + " in access share mode nowait; set transaction snapshot "
                + Sql.literal(snapshot));
        helper.allowTimeFor(table.bytes());
    }

    private static List<String> split(long pages, long wanted) {
        long ranges = Math.min(pages, wanted);
        return LongStream.range(0, ranges < 2 ? 0 : ranges)
                .mapToObj(range -> "ctid >= '(" + pages * range / ranges + ",0)' and ctid < '("
                        + pages * (range + 1) / ranges + ",0)'")
                .toList();
    }
}
