package duet.state;

import com.google.common.collect.Lists;
import duet.model.Evidence;
import duet.model.Json;
import duet.model.TableName;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Which tables' fingerprints are to be compared with their copies', and what came of it. */
public final class Sweeps {
    private static final int AT_ONCE = 100;

    /** One that was locked gives the others their turn. */
    private static final String UNTRIED = "tried_at < state_now() - interval '10 s'";

    private final StateDatabase state;

    /**
     * A table to compare.
     *
     * @param newest the snapshot of its newest version, as SQL spells it
     * @param copies by destination, the newest version that it has or is about to get
     * @param isOwed whether one is still on its way
     */
    public record Due(
            TableName table,
            boolean isSuspect,
            List<String> destinations,
            String newest,
            Map<String, Copy> copies,
            boolean isOwed) {}

    /** What a destination has. */
    public record Copy(Evidence evidence, long rows) {}

    /** {@code floor} is the fewest rows with which a table that differs is copied unasked. */
    public record Verdict(TableName table, String newest, Kind kind, long floor) {
        /** The possible answers. */
        public enum Kind {
            SAME,
            DIFFERS,
            /** It was locked, or its standby was away. */
            UNKNOWN
        }
    }

    public Sweeps(StateDatabase state) {
        this.state = state;
    }

    /** Those whose counters have moved, and that were not yet found to differ from their newest version. */
    public List<Due> suspects(long epoch) {
        return due(
                "until > " + Risks.NEWEST + " and since is not null and differs_from is distinct from " + Risks.NEWEST
                        + " and " + Risks.NO_DUMP,
                "since",
                epoch);
    }

    public List<Due> neverSwept(long epoch) {
        return due("since is null and swept_at is null", "swept_at nulls first", epoch);
    }

    public List<Due> sweptBefore(Duration age, long epoch) {
        return due(
                "since is null and swept_at < state_now() - " + age.toMillis() + " * interval '1 ms'",
                "swept_at nulls first",
                epoch);
    }

    /** The comparison began at this time. A look that has seen a table move since then outweighs it. */
    public void record(List<Verdict> verdicts, Instant began) {
        state.write(db -> db.createUpdate("""
                        with v as (select * from json_to_recordset(:json::json) v ("table" text, newest timestamptz, kind text, floor bigint)),
                        same as (
                            update watched set swept_at = :began, differs_from = null,
                              since = case when until > :began then :began end, until = case when until > :began then until end
                            from v where table_name = v."table" and kind = 'SAME'),
                        unknown as (
                            update watched set tried_at = state_now(), counts_from = least(counts_from, :began)
                            from v where table_name = v."table" and kind = 'UNKNOWN')
                        update watched set differs_from = newest, floor = v.floor, counts_from = least(counts_from, :began), swept_at = :began,
                          since = coalesce(since, swept_at, :began), until = case when until > newest then until else greatest(:began, newest + interval '1 us') end
                        from v where table_name = v."table" and kind = 'DIFFERS'""")
                .bind("json", Json.write(verdicts))
                .bind("began", began.atOffset(ZoneOffset.UTC))
                .execute());
    }

    private List<Due> due(String condition, String order, long epoch) {
        return state.read(db -> {
            List<Due> tables = db.createQuery(
                            "select table_name, destinations, %s::text, since is not null from watched w where %s and %s order by %s limit %d"
                                    .formatted(Risks.NEWEST, condition, UNTRIED, order, AT_ONCE))
                    .map((row, context) -> new Due(
                            TableName.parse(row.getString(1)),
                            row.getBoolean(4),
                            Columns.texts(row, "destinations"),
                            row.getString(3),
                            Map.of(),
                            false))
                    .list();
            if (tables.isEmpty()) {
                return tables;
            }
            EarlierVersions versions = new EarlierVersions(db, Set.copyOf(Lists.transform(tables, Due::table)), epoch);
            return tables.stream().map(due -> withCopies(due, versions)).toList();
        });
    }

    private static Due withCopies(Due due, EarlierVersions versions) {
        Map<String, Copy> copies = new HashMap<>();
        due.destinations()
                .forEach(destination -> versions.expected(due.table(), destination)
                        .forEach(dump -> copies.put(destination, new Copy(Evidence.of(dump), dump.rows()))));
        return new Due(
                due.table(), due.isSuspect(), due.destinations(), due.newest(), copies, versions.isOwed(due.table()));
    }
}
