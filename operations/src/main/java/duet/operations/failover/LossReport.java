package duet.operations.failover;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import duet.model.Run;
import duet.model.TableName;
import duet.model.VersionId;
import duet.warehouse.site.LedgerEntry;
import duet.warehouse.site.Outstanding;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a failover loses.
 *
 * @param oldPrimaryAnswered if so, a switchover would lose nothing
 * @param unknownAfter requests that were committed after this time may be missing from the report
 * @param runsToRepeat the ETL runs that the stale tables' requests named
 * @param newerElsewhere tables of which another standby holds a later version
 * @param access the changes of owners, grants and policies that loading the arrived versions makes, and those that failed
 * @param departed what the old primary had dropped or renamed, and the new one still has
 * @param readableBy of the tables and views among those, the owner and the roles with SELECT
 * @param changesKnownUntil changes that nobody enqueued are in the report up to then. Null if they were not watched
 * @param runsLeftOut the runs that were open, or had not arrived whole, and of which the site shows nothing
 * @param fromArchives the versions that had reached only an archive, and were loaded from there
 */
public record LossReport(
        String oldPrimary,
        String newPrimary,
        long epoch,
        boolean oldPrimaryAnswered,
        Instant unknownAfter,
        List<Stale> stale,
        List<String> runsToRepeat,
        List<Newer> newerElsewhere,
        List<String> access,
        List<String> departed,
        Map<String, Set<String>> readableBy,
        @Nullable Instant changesKnownUntil,
        List<Run> runsLeftOut,
        List<Fetched> fromArchives) {
    public LossReport {
        access = requireNonNullElse(access, List.of());
        departed = requireNonNullElse(departed, List.of());
        readableBy = requireNonNullElse(readableBy, Map.of());
        runsLeftOut = requireNonNullElse(runsLeftOut, List.of());
        fromArchives = requireNonNullElse(fromArchives, List.of());
    }

    /**
     * A table with a request that did not arrive, or a change that nobody enqueued.
     *
     * @param snapshotAt the time as of which the site holds it, or null if it never got it
     */
    public record Stale(TableName table, @Nullable Instant snapshotAt, Instant requestedAt, List<String> runs) {}

    /** A table that comes from an archive. */
    public record Fetched(TableName table, VersionId version, String archive) {}

    /** A later version on another standby. */
    public record Newer(TableName table, String site, Instant snapshotAt) {}

    /** A ledger as it will be with more entries. */
    static Map<TableName, LedgerEntry> with(Map<TableName, LedgerEntry> ledger, Stream<LedgerEntry> more) {
        Map<TableName, LedgerEntry> all = new HashMap<>(ledger);
        more.forEach(entry -> all.merge(
                entry.table(), entry, (held, added) -> added.version().isAfter(held.version()) ? added : held));
        return all;
    }

    static List<Outstanding.Owed> unmet(List<Outstanding.Owed> owed, Map<TableName, LedgerEntry> ledger) {
        return owed.stream()
                .filter(request -> !request.isMetBy(ledger.get(request.table())))
                .toList();
    }

    static List<Stale> stale(List<Outstanding.Owed> owed, Map<TableName, LedgerEntry> ledger) {
        Map<TableName, List<Outstanding.Owed>> unmet =
                unmet(owed, ledger).stream().collect(groupingBy(Outstanding.Owed::table, TreeMap::new, toList()));
        return unmet.entrySet().stream()
                .map(table -> new Stale(
                        table.getKey(),
                        Optional.ofNullable(ledger.get(table.getKey()))
                                .filter(entry -> !entry.dropped())
                                .map(LedgerEntry::snapshotAt)
                                .orElse(null),
                        Collections.min(Lists.transform(table.getValue(), Outstanding.Owed::enqueuedAt)),
                        runsOf(table.getValue())))
                .toList();
    }

    /** Duet's own commands name themselves as the run. */
    static List<String> runsOf(List<Outstanding.Owed> requests) {
        return requests.stream()
                .flatMap(request -> Stream.ofNullable(request.run()))
                .filter(run -> !run.startsWith("duet "))
                .distinct()
                .sorted()
                .toList();
    }
}
