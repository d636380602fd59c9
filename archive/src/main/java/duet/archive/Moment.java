package duet.archive;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MapMaker;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Streams;
import duet.archive.host.Archive;
import duet.archive.host.ArchiveLayout;
import duet.archive.host.IndexEntry;
import duet.archive.host.Orders;
import duet.archive.host.RestorePoint;
import duet.archive.host.SideBySide;
import duet.archive.host.scratch.Scratch;
import duet.archive.host.scratch.Sorted;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.TableDump;
import duet.model.TableName;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The tables and the schema that an archive has for one time, or for one restore point. */
public final class Moment {
    private final Archive archive;
    private final Instant time;
    private final @Nullable RestorePoint point;

    /** So that the tables of a group share one. */
    private final Map<Folder, Manifest> manifests = new MapMaker().weakValues().makeMap();

    private Moment(Archive archive, Instant time, @Nullable RestorePoint point) {
        this.archive = archive;
        this.time = time;
        this.point = point;
    }

    /** {@link Instant#MAX} means the newest of everything. */
    public static Moment at(Archive archive, Instant time) {
        return new Moment(archive, time, null);
    }

    /** A restore point if one is named, and otherwise the time. */
    public static Moment of(Archive archive, Instant time, @Nullable String point) throws IOException {
        return point == null ? at(archive, time) : ofPoint(archive, point);
    }

    /** The last restore point of this name or, for "latest", of any. */
    public static Moment ofPoint(Archive archive, String name) throws IOException {
        for (Instant time : archive.times(ArchiveLayout.POINTS).descendingSet()) {
            RestorePoint point = archive.point(time);
            if (point.name().equals(name) || name.equals("latest")) {
                return new Moment(archive, time, point);
            }
        }
        throw Problem.FAILED.error(
                "the archive has no restore point named " + name + ". See: duet archive list --points");
    }

    /** The moment of a table's first version from a time on. */
    public static Optional<Moment> ofFirst(Archive archive, TableName table, Instant since) throws IOException {
        AtomicReference<Instant> first = new AtomicReference<>(Instant.MAX);
        archive.entries(IndexEntry.hashOf(table), entry -> {
            if (!entry.dropped() && !entry.snapshotAt().isBefore(since)) {
                first.accumulateAndGet(entry.snapshotAt(), Comparators::min);
            }
        });
        return Optional.ofNullable(first.get()).filter(Instant.MAX::isAfter).map(time -> at(archive, time));
    }

    public Optional<RestorePoint> point() {
        return Optional.ofNullable(point);
    }

    public Archived table(TableName name) throws IOException {
        String hash = IndexEntry.hashOf(name);
        if (point != null) {
            Folder version = point.tables().get(name.toString());
            if (version == null) {
                throw Problem.FAILED.error(name, "restore point " + point.name() + " does not hold it");
            }
            return find(version, hash);
        }
        try (Scratch scratch = new Scratch()) {
            Sorted<IndexEntry> history = historyOf(hash, scratch);
            IndexEntry entry = latest(history)
                    .orElseThrow(() -> Problem.FAILED.error(
                            name,
                            Iterables.isEmpty(history)
                                    ? "the archive has no version of it"
                                    : "its oldest version in the archive is of "
                                            + requireNonNull(Iterables.getLast(history))
                                                    .snapshotAt() + ", later than " + time));
            if (entry.dropped()) {
                throw Problem.FAILED.error(
                        name, "it was dropped as of " + entry.snapshotAt() + ". Give an earlier time with --at.");
            }
            return find(entry.version(), hash);
        }
    }

    /** All that existed then, by name. */
    public List<Archived> tables(Predicate<TableName> wanted) throws IOException {
        ListMultimap<Folder, String> byVersion =
                MultimapBuilder.hashKeys().arrayListValues(1).build();
        if (point != null) {
            point.tables().forEach((name, version) -> byVersion.put(version, IndexEntry.hashOf(TableName.parse(name))));
        } else {
            eachLatest(entry -> byVersion.put(entry.version(), entry.table()));
        }
        Shelf shelf = new Shelf();
        Queue<Archived> found = new ConcurrentLinkedQueue<>();
        BiConsumer<Manifest, List<String>> take = (version, hashes) -> {
            List<TableDump> tables = tablesOf(version, hashes).stream()
                    .filter(table -> wanted.test(table.name()))
                    .toList();
            found.addAll(tables.isEmpty() ? List.of() : shelf.put(version, tables));
        };
        archive.walk().manifests(byVersion.keySet(), version -> {
            List<String> hashes = byVersion.get(version.folder());
            if (!isSetAside(version)) {
                take.accept(version, hashes);
                return;
            }
            for (String hash : hashes) {
                try (Scratch scratch = new Scratch()) {
                    Optional<IndexEntry> entry =
                            latest(historyOf(hash, scratch)).filter(last -> !last.dropped());
                    if (entry.isPresent()) {
                        take.accept(manifest(entry.get().version()), List.of(hash));
                    }
                }
            }
        });
        return found.stream().sorted(comparing(Archived::name)).toList();
    }

    /** The last schema filed by then or, for a time before them all, the first. */
    public Optional<String> schema() throws IOException {
        NavigableSet<Instant> times = archive.times(ArchiveLayout.SCHEMAS);
        return times.isEmpty()
                ? Optional.empty()
                : Optional.of(archive.text(ArchiveLayout.dated(
                        ArchiveLayout.SCHEMAS,
                        point != null ? time : requireNonNullElse(times.floor(time), times.first()))));
    }

    /** Throws unless each chunk of these tables is there and has the right size. */
    public void requireChunks(List<Archived> tables) throws IOException {
        Faults missing = new Faults();
        SideBySide.forEach(tables, table -> {
            try {
                archive.walk().chunks(table.table().pieces(), chunk -> {
                    if (!archive.has(chunk)) {
                        missing.add(chunk.key() + " of " + table.name());
                    }
                });
            } catch (DuetException unreadableList) {
                if (missing.isEmpty()) {
                    throw unreadableList.about(table.name());
                }
            }
        });
        if (!missing.isEmpty()) {
            throw Problem.DAMAGED.error("nothing was changed. The archive lacks, or has only part of, chunk " + missing
                    + ". See: duet archive verify");
        }
    }

    private boolean isInTime(IndexEntry entry) {
        return !entry.snapshotAt().isAfter(time);
    }

    /** The rows that a restore set aside are not "the newest", or repeating that restore would bring them back. */
    private boolean isSetAside(Manifest version) {
        return time.equals(Instant.MAX) && version.requests().contains(Manifest.BEFORE_RESTORE);
    }

    private Sorted<IndexEntry> historyOf(String table, Scratch scratch) throws IOException {
        Sorted<IndexEntry> history = scratch.sorted(Orders.HISTORIES);
        archive.entries(table, history::add);
        return history;
    }

    private Optional<IndexEntry> latest(Sorted<IndexEntry> history) throws IOException {
        Iterable<IndexEntry> newestFirst = Iterables.filter(history, this::isInTime);
        for (IndexEntry entry : newestFirst) {
            if (entry.dropped() || !isSetAside(manifest(entry.version()))) {
                return Optional.of(entry);
            }
        }
        return Streams.stream(newestFirst).findFirst();
    }

    /** Visits each table's last entry by then, unless that drops it. */
    private void eachLatest(Consumer<IndexEntry> visitor) throws IOException {
        try (Scratch scratch = new Scratch()) {
            Sorted<IndexEntry> histories = scratch.sorted(Orders.HISTORIES);
            archive.entries(histories::add);
            String table = "";
            for (IndexEntry entry : Iterables.filter(histories, this::isInTime)) {
                if (!entry.table().equals(table) && !entry.dropped()) {
                    visitor.accept(entry);
                }
                table = entry.table();
            }
        }
    }

    private Manifest manifest(Folder folder) throws IOException {
        Manifest known = manifests.get(folder);
        Manifest version = known != null ? known : archive.manifest(folder);
        manifests.put(folder, version);
        return version;
    }

    private Archived find(Folder folder, String hash) throws IOException {
        Manifest version = manifest(folder);
        return new Archived(version, tablesOf(version, List.of(hash)).get(0));
    }

    private static List<TableDump> tablesOf(Manifest version, List<String> hashes) {
        Map<String, TableDump> byHash = new HashMap<>();
        version.tables().forEach(table -> byHash.putIfAbsent(IndexEntry.hashOf(table.name()), table));
        if (!byHash.keySet().containsAll(hashes)) {
            throw Problem.DAMAGED.error(
                    ArchiveLayout.manifestOf(version.folder()) + " lacks a table that the index says it has");
        }
        return hashes.stream().map(byHash::get).toList();
    }
}
