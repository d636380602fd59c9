package duet.sites.points;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import duet.archive.host.Inquiries;
import duet.archive.host.RestorePoint;
import duet.backup.DumpOrder;
import duet.backup.WholeDatabase;
import duet.model.DuetException;
import duet.model.Evidence;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.Part;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Threads;
import duet.sites.Filing;
import duet.sites.Site;
import duet.transport.Job;
import duet.warehouse.UserTables;
import duet.warehouse.site.Ledger;
import duet.warehouse.site.LedgerEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares each table, under one snapshot, with its newest version in an archive, and files those that differ. */
final class PointAttempt {
    private static final Logger LOG = LoggerFactory.getLogger(PointAttempt.class);
    private static final int TABLES_AT_ONCE = 200;
    private static final int ASKED_AT_ONCE = 1000;

    /** For all the tables that are locked, together. */
    private static final Duration LOCK_PATIENCE = Duration.ofSeconds(5);

    private final Job job;
    private final Site primary;
    private final String archive;
    private final Predicate<TableName> wanted;
    private final String coordinator;

    /** As of before the snapshot, so that a delta builds on nothing newer than itself. */
    private final Map<TableName, Inquiries.Held> archived = new HashMap<>();

    private final SortedMap<String, Folder> exact = new TreeMap<>();
    private final Set<TableName> tables = new TreeSet<>();
    private final Set<TableName> missed = new TreeSet<>();
    private final Set<TableName> locked = new TreeSet<>();

    PointAttempt(Job job, Site primary, String archive, Predicate<TableName> wanted) {
        this.job = job;
        this.primary = primary;
        this.archive = archive;
        this.wanted = wanted;
        coordinator = primary.topology().coordinator();
        Iterables.partition(Iterables.filter(primary.sessions().call(UserTables::list), wanted::test), ASKED_AT_ONCE)
                .forEach(page -> job.call(primary.agents(), coordinator, new Inquiries.AskEvidence(archive, page))
                        .tables()
                        .forEach(held -> archived.put(held.table(), held)));
    }

    /** Returns the time of the snapshot. Tables that have changed lately are likeliest to be rebuilt, and so come early. */
    Instant run(WholeDatabase database, Set<TableName> first, Set<TableName> undumpable, Consumer<Instant> fileSchema) {
        CompletableFuture<Instant> schema = job.fork("schema", () -> {
            fileSchema.accept(database.takenAt());
            return database.takenAt();
        });
        database.tables().stream().filter(wanted).forEach(tables::add);
        Set<TableName> readable = Sets.difference(tables, undumpable);
        take(database, List.copyOf(Sets.intersection(readable, first)));
        Lists.partition(
                        Sets.difference(readable, first).stream()
                                .sorted(comparing(this::archivedAt).reversed())
                                .toList(),
                        TABLES_AT_ONCE)
                .forEach(some -> take(database, some));
        for (Stopwatch watch = Stopwatch.createStarted();
                !locked.isEmpty() && watch.elapsed().compareTo(LOCK_PATIENCE) < 0; ) {
            Threads.sleep(Duration.ofMillis(200));
            List<TableName> again = List.copyOf(locked);
            locked.clear();
            take(database, again);
        }
        missed.addAll(locked);
        return job.await(schema);
    }

    /** The tables that another snapshot may well be able to read. */
    Set<TableName> missed() {
        return missed;
    }

    RestorePoint point(String name, Instant at) {
        SortedMap<String, Folder> held = new TreeMap<>(exact);
        Map<Boolean, List<TableName>> others = tables.stream()
                .filter(table -> !exact.containsKey(table.toString()))
                .collect(partitioningBy(archived::containsKey));
        List<TableName> inexact = requireNonNull(others.get(true));
        inexact.forEach(table ->
                held.put(table.toString(), requireNonNull(archived.get(table)).version()));
        return new RestorePoint(name, at, held, requireNonNull(others.get(false)), inexact);
    }

    private void take(WholeDatabase database, List<TableName> some) {
        Optional<WholeDatabase.Locked> read = some.isEmpty() ? Optional.empty() : lock(database, some);
        if (read.isEmpty()) {
            database.release();
            if (some.size() > 1) {
                Lists.partition(some, (some.size() + 1) / 2).forEach(half -> take(database, half));
            }
            return;
        }
        Map<TableName, Evidence> differing = new TreeMap<>(read.get().evidence());
        settle(differing, (table, held) -> Optional.of(held.evidence()));
        if (!differing.isEmpty()) {
            // What a promoted site has received, the archive has under another site's fingerprints.
            Map<TableName, LedgerEntry> received =
                    primary.sessions().call(session -> Ledger.newest(session, differing.keySet()));
            settle(
                    differing,
                    (table, held) -> Optional.ofNullable(received.get(table))
                            .filter(entry ->
                                    !entry.dropped() && entry.snapshotAt().equals(held.snapshotAt()))
                            .map(LedgerEntry::ofCopy));
        }
        List<Manifest> versions = database.dump(
                read.get(),
                differing.keySet().stream()
                        .map(table -> DumpOrder.of(table, List.of(Manifest.FOR_POINT), partsOf(table)))
                        .toList());
        if (!versions.isEmpty()) {
            Filing.file(job, primary, List.of(archive), versions);
            versions.forEach(version -> exact.put(version.names().get(0).toString(), version.folder()));
        }
    }

    private Optional<WholeDatabase.Locked> lock(WholeDatabase database, List<TableName> some) {
        try {
            return database.lock(some);
        } catch (DuetException e) {
            if (e.problem() == Problem.UNAVAILABLE) {
                throw e;
            }
            if (some.size() == 1) {
                LOG.debug("{} cannot be read under the snapshot", some, e);
                if (e.problem() != Problem.REFUSED) {
                    (e.problem() == Problem.BUSY ? locked : missed).addAll(some);
                }
            }
            return Optional.empty();
        }
    }

    /** Takes out the tables that are as the archive has them. */
    private void settle(Map<TableName, Evidence> now, BiFunction<TableName, Inquiries.Held, Optional<Evidence>> then) {
        for (TableName table : List.copyOf(Sets.intersection(now.keySet(), archived.keySet()))) {
            Inquiries.Held held = requireNonNull(archived.get(table));
            if (then.apply(table, held)
                    .filter(requireNonNull(now.get(table))::provesSameAs)
                    .isPresent()) {
                exact.put(table.toString(), held.version());
                now.remove(table);
            }
        }
    }

    private List<Part> partsOf(TableName table) {
        return Stream.ofNullable(archived.get(table))
                .flatMap(held -> job
                        .call(primary.agents(), coordinator, new Inquiries.AskManifest(archive, held.version()))
                        .tables()
                        .stream())
                .filter(dump -> dump.name().equals(table))
                .flatMap(dump -> dump.parts().stream())
                .toList();
    }

    private Instant archivedAt(TableName table) {
        return Optional.ofNullable(archived.get(table))
                .map(Inquiries.Held::snapshotAt)
                .orElse(Instant.MAX);
    }
}
