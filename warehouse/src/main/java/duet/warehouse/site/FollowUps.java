package duet.warehouse.site;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Json;
import duet.model.TableName;
import duet.warehouse.Cells;
import duet.warehouse.Located;
import duet.warehouse.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * What committed loads have left to do in one site. A load writes it in its own transaction, so no crash can lose it.
 * Greenplum cannot delete it while a load is ending, so an instance remembers what is done but still there.
 */
public final class FollowUps {
    private static final int PAGE = 200;
    private static final String INSERT =
            "insert into duet.follow_ups (kind, item, since) select unnest(?::text[]), unnest(?::text[]), clock_timestamp()";
    private static final String UNTENDED_AMONG =
            "from duet.follow_ups where kind <> 'REPORT' and item in (select unnest(?::text[]))";

    private final Set<UUID> done = new HashSet<>();

    /** Stored by name. */
    private enum Kind {
        REPORT,
        ANALYZE,
        VACUUM,
        VACUUM_AGAIN
    }

    /**
     * All that one load leaves.
     *
     * @param toAnalyze physical tables with new rows
     * @param toVacuum those of them whose old rows were deleted
     */
    public record Left(LoadReport report, List<TableName> toAnalyze, List<TableName> toVacuum) {}

    /** A report that nobody has acted on. */
    public record Unread(UUID id, LoadReport report) {}

    /**
     * A table that wants ANALYZE if it has new rows, and VACUUM if it has dead ones.
     *
     * @param waited negative until it is due
     */
    public record Untended(List<UUID> ids, TableName table, boolean analyze, boolean vacuum, Duration waited) {}

    /** Writes a load's ledger entries and what it leaves, along with its next statement. The load must take no lock after it. */
    public static void addWith(Session load, List<LedgerEntry> entries, Left left) {
        List<String> kinds = new ArrayList<>(List.of(Kind.REPORT.name()));
        List<String> items = new ArrayList<>(List.of(Json.write(left.report())));
        Set<TableName> toVacuum = Set.copyOf(left.toVacuum());
        for (TableName table : left.toAnalyze()) {
            kinds.add((toVacuum.contains(table) ? Kind.VACUUM : Kind.ANALYZE).name());
            items.add(table.toString());
        }
        // A whole load must not fail on the instant for which a deletion has the table. That itself waits for nobody.
        load.defer("set local lock_timeout = '2s'");
        load.forEachLater(INSERT, row -> {}, kinds, items);
        load.forEachLater(Ledger.INSERT, row -> {}, Ledger.columnsOf(entries).toArray());
    }

    /** Adds tables that no load has left here under these names. */
    public static void addUntended(Session site, Map<TableName, Boolean> vacuumByTable) {
        site.update(
                INSERT,
                vacuumByTable.values().stream()
                        .map(vacuum -> vacuum ? Kind.VACUUM : Kind.ANALYZE)
                        .toList(),
                vacuumByTable.keySet());
    }

    /** Asks for one more VACUUM after the delay, or along with what the table's next load leaves. */
    public static void vacuumAgain(Session site, TableName table, Duration delay) {
        site.update(
                "insert into duet.follow_ups (kind, item, since) values (?, ?, now() + ?::bigint * interval '1 ms')",
                Kind.VACUUM_AGAIN.name(),
                table.toString(),
                delay.toMillis());
    }

    /** Runs work that renames these relations, and asks again for those of them that are untended. */
    public static void keepAcross(Session site, Collection<TableName> relations, Runnable rename) {
        List<TableName> untended = site.list(
                "select distinct item " + UNTENDED_AMONG, row -> TableName.parse(row.getString(1)), relations);
        List<Long> oids =
                Located.find(site, untended).values().stream().map(Located::oid).toList();
        rename.run();
        List<TableName> renamed = site.list(
                "select nspname, relname from pg_class c join pg_namespace n on n.oid = relnamespace where c.oid = any (?::oid[])",
                row -> new TableName(row.getString(1), row.getString(2)),
                oids);
        addUntended(site, Maps.toMap(renamed, table -> true));
    }

    /** The oldest, in their order. */
    public List<Unread> unread(Session site) {
        return site.list(
                "select id, item from duet.follow_ups where kind = 'REPORT' and id not in (select unnest(?::uuid[])) order by since limit "
                        + PAGE,
                row -> new Unread(row.getObject(1, UUID.class), Json.read(row.getString(2), LoadReport.class)),
                done);
    }

    /** Those that have waited longest, in that order. */
    public List<Untended> untended(Session site) {
        return site.list(
                """
                select array_agg(id::text) as ids, item, bool_or(kind <> 'VACUUM_AGAIN'), bool_or(kind <> 'ANALYZE'),
                       (extract(epoch from now() - min(since)) * 1000)::bigint
                from duet.follow_ups where kind <> 'REPORT' and id not in (select unnest(?::uuid[])) group by item order by 5 desc limit %d""".formatted(PAGE),
                row -> new Untended(
                        Lists.transform(Cells.texts(row, "ids"), UUID::fromString),
                        TableName.parse(row.getString(2)),
                        row.getBoolean(3),
                        row.getBoolean(4),
                        Duration.ofMillis(row.getLong(5))),
                done);
    }

    public void markDone(Collection<UUID> ids) {
        done.addAll(ids);
    }

    /** Deletes what is done, unless Greenplum has a load that is ending. Returns whether it deleted any. */
    @CanIgnoreReturnValue
    public boolean settle(Session site) {
        if (done.isEmpty() || !site.unlessBusy(() -> site.one("select duet.settle(?::uuid[])", row -> true, done))) {
            return false;
        }
        done.clear();
        return true;
    }

    /** For a command that has tended these tables itself. */
    public static void forgetUntended(Session site, Collection<TableName> tables) {
        FollowUps own = new FollowUps();
        own.markDone(site.list("select id " + UNTENDED_AMONG, row -> row.getObject(1, UUID.class), tables));
        own.settle(site);
    }

    /** Greenplum has no autovacuum for it. */
    public static void vacuum(Session site) {
        site.unlessBusy(() -> site.execute("vacuum duet.follow_ups"));
    }
}
