package duet.warehouse.site;

import com.google.common.collect.Lists;
import duet.model.Json;
import duet.model.TableName;
import duet.model.VersionId;
import duet.warehouse.Cells;
import duet.warehouse.Session;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A standby's record of the version that each table holds. */
public final class Ledger {
    static final String INSERT = """
            insert into duet.applied (table_name, epoch, sequence, snapshot_at, dropped, row_count, shape, parts)
            select unnest(?::text[]), unnest(?::bigint[]), unnest(?::bigint[]), unnest(?::timestamptz[]),
                   unnest(?::boolean[]), unnest(?::bigint[]), unnest(?::text[]), unnest(?::text[])""";

    private Ledger() {}

    /** The newest entry of each of these tables that has one. */
    public static Map<TableName, LedgerEntry> newest(Session session, Collection<TableName> tables) {
        Map<TableName, LedgerEntry> newest = new HashMap<>();
        session.forEach(
                """
                select distinct on (table_name) table_name, epoch, sequence, snapshot_at, dropped, row_count, shape, parts
                from duet.applied where table_name = any (?) order by table_name, epoch desc, sequence desc, applied_at desc""",
                row -> {
                    TableName table = TableName.parse(row.getString(1));
                    newest.put(
                            table,
                            new LedgerEntry(
                                    table,
                                    new VersionId(row.getLong(2), row.getLong(3)),
                                    Cells.instant(row, 4),
                                    row.getBoolean(5),
                                    row.getLong(6),
                                    row.getString(7),
                                    List.of(Json.read(row.getString(8), LedgerEntry.Loaded[].class))));
                },
                tables);
        return newest;
    }

    /** The tables whose version {@link LedgerEntry#restsOnUnsoundEvidence}. */
    public static List<TableName> inDoubt(Session standby) {
        List<TableName> suspects = standby.list(
                "select distinct table_name from duet.applied where parts ~ '\"(source|local)\":\"[^.\"]*\"'",
                row -> TableName.parse(row.getString(1)));
        return Lists.partition(suspects, 1000).stream()
                .flatMap(some -> newest(standby, some).values().stream())
                .filter(LedgerEntry::restsOnUnsoundEvidence)
                .map(LedgerEntry::table)
                .toList();
    }

    /** The time of the snapshot that each table holds. */
    public static Map<TableName, Instant> snapshots(Session standby) {
        Map<TableName, Instant> snapshots = new HashMap<>();
        standby.forEach("""
select table_name, snapshot_at from (
    select distinct on (table_name) * from duet.applied order by table_name, epoch desc, sequence desc, applied_at desc) newest
where not dropped""", row -> snapshots.put(TableName.parse(row.getString(1)), Cells.instant(row, 2)));
        return snapshots;
    }

    public static void add(Session session, List<LedgerEntry> entries) {
        session.update(INSERT, columnsOf(entries).toArray());
    }

    /** The parameters of {@link #INSERT}. */
    static List<List<?>> columnsOf(List<LedgerEntry> entries) {
        return List.of(
                Lists.transform(entries, LedgerEntry::table),
                Lists.transform(entries, entry -> entry.version().epoch()),
                Lists.transform(entries, entry -> entry.version().sequence()),
                Lists.transform(entries, LedgerEntry::snapshotAt),
                Lists.transform(entries, LedgerEntry::dropped),
                Lists.transform(entries, LedgerEntry::rows),
                Lists.transform(entries, LedgerEntry::shape),
                Lists.transform(entries, entry -> Json.write(entry.parts())));
    }

    public static long highestSequence(Session standby, long epoch) {
        return standby.one(
                "select coalesce(max(sequence), 0) from duet.applied where epoch = ?", row -> row.getLong(1), epoch);
    }

    /** Draws numbers for new versions. */
    public static List<VersionId> nextVersions(Session primary, long epoch, int count) {
        return primary.list(
                "select nextval('duet.version_sequence') from generate_series(1, ?)",
                row -> new VersionId(epoch, row.getLong(1)),
                count);
    }

    /** Has the primary number its versions above this one. */
    public static void continueAfter(Session primary, long sequence) {
        if (primary.one("select last_value <= ? from duet.version_sequence", row -> row.getBoolean(1), sequence)) {
            primary.one("select setval('duet.version_sequence', ?)", row -> true, sequence + 1);
        }
    }

    /** Removes the entries that newer ones have replaced, unless Greenplum has a load open. */
    public static void compact(Session session) {
        if (session.unlessBusy(() -> session.execute("select duet.compact()"))) {
            session.execute("vacuum duet.applied");
        }
    }
}
