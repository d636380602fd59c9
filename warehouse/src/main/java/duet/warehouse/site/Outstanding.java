package duet.warehouse.site;

import com.google.common.collect.Lists;
import duet.model.Json;
import duet.model.Run;
import duet.model.TableName;
import duet.model.VersionId;
import duet.warehouse.Cells;
import duet.warehouse.Located;
import duet.warehouse.Session;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a standby is still owed. The controller keeps it in the standby, so that a failover needs nothing else to say
 * what was lost.
 *
 * @param epoch that of the controller that wrote it, or 0 if none has
 * @param polledAt requests that were committed later are not in it
 */
public record Outstanding(long epoch, Instant polledAt, List<Owed> requests, Watch watch) {
    /**
     * What the controller knew beside the requests.
     *
     * @param lookedAt changes that nobody enqueued are among the requests up to then, if they were looked for
     * @param runs those that were not published everywhere
     */
    public record Watch(@Nullable Instant lookedAt, List<Run> runs) {
        static final Watch NONE = new Watch(null, List.of());
    }

    /**
     * The requests of one ETL run for one table or, without a run, a change that nobody enqueued.
     *
     * @param seenAt when all of them were known to be committed
     * @param version the one that satisfies them, if it was dumped
     */
    public record Owed(
            TableName table,
            @Nullable String run,
            Instant enqueuedAt,
            Instant seenAt,
            @Nullable VersionId version) {
        public boolean isMetBy(@Nullable LedgerEntry entry) {
            return entry != null
                    && (entry.snapshotAt().isAfter(seenAt) || (version != null && !version.isAfter(entry.version())));
        }
    }

    public static Outstanding read(Session standby) {
        // A failover may come before the upgrade that adds the last column.
        return standby.one(
                "select epoch, polled_at, requests, row_to_json(o) ->> 'watch' from duet.outstanding o",
                row -> new Outstanding(
                        row.getLong(1),
                        Cells.instant(row, 2),
                        List.of(Json.read(row.getString(3), Owed[].class)),
                        row.getString(4) == null ? Watch.NONE : Json.read(row.getString(4), Watch.class)));
    }

    /** All that a site's own queue has for standbys, delivered or not. A leaf's request means its root, which is what ledgers know. */
    public static List<Owed> queuedRoots(Session site) {
        List<Owed> queued = inQueue(site).stream()
                .filter(request -> RequestQueue.archiveOf(request.run()).isEmpty())
                .toList();
        Map<TableName, Located> located = Located.find(site, Lists.transform(queued, Owed::table));
        return queued.stream()
                .map(request -> new Owed(
                        Located.rootOf(request.table(), located),
                        request.run(),
                        request.enqueuedAt(),
                        request.seenAt(),
                        null))
                .toList();
    }

    private static List<Owed> inQueue(Session site) {
        return site.list(
                "select table_name, run, min(enqueued_at), max(enqueued_at) from duet.queue group by 1, 2 order by 3",
                row -> new Owed(
                        TableName.parse(row.getString(1)),
                        row.getString(2),
                        Cells.instant(row, 3),
                        Cells.instant(row, 4),
                        null));
    }

    /** For a site that stops being the primary, and so lacks nothing up to now. */
    public static void reset(Session site) {
        site.update(
                "update duet.outstanding set epoch = 0, polled_at = ?, requests = '[]', watch = null",
                SiteClock.now(site));
    }

    public static void backdate(Session site, Instant time) {
        site.update("update duet.outstanding set polled_at = least(polled_at, ?)", time);
    }

    /** Writes nothing unless the site is a standby of this epoch. */
    public void write(Session standby) {
        standby.update("""
                update duet.outstanding set epoch = ?, polled_at = ?, requests = ?, watch = ?
                where exists (select 1 from duet.site s where s.role = 'standby' and s.epoch = ?)""", epoch, polledAt, Json.write(requests), Json.write(watch), epoch);
    }

    /** Greenplum has no autovacuum for it. */
    public static void vacuum(Session standby) {
        standby.unlessBusy(() -> standby.execute("vacuum duet.outstanding"));
    }
}
