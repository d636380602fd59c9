package duet.archive;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Multimaps;
import duet.archive.host.Archive;
import duet.archive.host.ArchiveLayout;
import duet.archive.host.IndexEntry;
import duet.archive.host.RestorePoint;
import duet.archive.host.SideBySide;
import duet.model.Chunk;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import java.io.IOException;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The tables and the schema that an archive has for one time, or for one restore point. */
public final class Moment {
    private final Archive archive;
    private final Instant time;
    private final @Nullable RestorePoint point;
    private final Map<Folder, Manifest> manifests = new ConcurrentHashMap<>();

    private Moment(Archive archive, Instant time, @Nullable RestorePoint point) {
        this.archive = archive;
        this.time = time;
        this.point = point;
    }

    /** {@link Instant#MAX} means the newest of everything. */
    public static Moment at(Archive archive, Instant time) {
        return new Moment(archive, time, null);
    }

    /** The last restore point of this name. */
    public static Moment ofPoint(Archive archive, String name) throws IOException {
        for (Instant time : archive.times(ArchiveLayout.POINTS).descendingSet()) {
            RestorePoint point = archive.point(time);
            if (point.name().equals(name)) {
                return new Moment(archive, time, point);
            }
        }
        throw Problem.FAILED.error(
                "the archive has no restore point named " + name + ". See: duet archive list --points");
    }

    public Archived table(TableName name) throws IOException {
        if (point != null) {
            Folder version = point.tables().get(name.toString());
            if (version == null) {
                throw Problem.FAILED.error(name, "restore point " + point.name() + " does not hold it");
            }
            return find(version, IndexEntry.hashOf(name));
        }
        List<IndexEntry> history = archive.entries(name);
        IndexEntry entry = latest(history)
                .orElseThrow(() -> Problem.FAILED.error(
                        name,
                        history.isEmpty()
                                ? "the archive has no version of it"
                                : "its oldest version in the archive is of "
                                        + Collections.min(history, IndexEntry.OLDEST_FIRST)
                                                .snapshotAt() + ", later than " + time));
        if (entry.dropped()) {
            throw Problem.FAILED.error(
                    name, "it was dropped as of " + entry.snapshotAt() + ". Give an earlier time with --at.");
        }
        return find(entry.version(), entry.table());
    }

    /** All that existed then, by name. */
    public List<Archived> tables(Predicate<TableName> wanted) throws IOException {
        Map<String, Folder> versions = new ConcurrentHashMap<>();
        if (point != null) {
            point.tables().forEach((name, version) -> versions.put(IndexEntry.hashOf(TableName.parse(name)), version));
        } else {
            SideBySide.forEach(
                    Multimaps.index(archive.entries(), IndexEntry::table)
                            .asMap()
                            .values(),
                    history -> latest(history)
                            .filter(entry -> !entry.dropped())
                            .ifPresent(entry -> versions.put(entry.table(), entry.version())));
        }
        Queue<Archived> found = new ConcurrentLinkedQueue<>();
        SideBySide.forEach(versions.entrySet(), entry -> found.add(find(entry.getValue(), entry.getKey())));
        return found.stream()
                .filter(table -> wanted.test(table.name()))
                .sorted(comparing(Archived::name))
                .toList();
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
        Map<Chunk, TableName> owners = new HashMap<>();
        tables.forEach(table -> table.table().chunks().forEach(chunk -> owners.put(chunk, table.name())));
        Set<String> missing = new ConcurrentSkipListSet<>();
        SideBySide.forEach(owners.entrySet(), chunk -> {
            if (!archive.has(chunk.getKey())) {
                missing.add(chunk.getKey().key() + " of " + chunk.getValue());
            }
        });
        if (!missing.isEmpty()) {
            throw Problem.DAMAGED.error("nothing was changed. The archive lacks, or has only part of, chunk "
                    + Units.some(missing) + ". See: duet archive verify");
        }
    }

    private boolean isInTime(IndexEntry entry) {
        return !entry.snapshotAt().isAfter(time);
    }

    /** The rows that a restore set aside are not "the newest", or repeating that restore would bring them back. */
    private Optional<IndexEntry> latest(Collection<IndexEntry> history) throws IOException {
        List<IndexEntry> newestFirst = history.stream()
                .filter(this::isInTime)
                .sorted(IndexEntry.OLDEST_FIRST.reversed())
                .toList();
        for (IndexEntry entry : newestFirst) {
            if (!time.equals(Instant.MAX)
                    || entry.dropped()
                    || !manifest(entry.version()).requests().contains(Manifest.BEFORE_RESTORE)) {
                return Optional.of(entry);
            }
        }
        return newestFirst.stream().findFirst();
    }

    private Manifest manifest(Folder folder) throws IOException {
        Manifest known = manifests.get(folder);
        Manifest version = known != null ? known : archive.manifest(folder);
        manifests.put(folder, version);
        return version;
    }

    private Archived find(Folder folder, String hash) throws IOException {
        Manifest version = manifest(folder);
        return version.tables().stream()
                .filter(table -> IndexEntry.hashOf(table.name()).equals(hash))
                .map(table -> new Archived(version, table))
                .findFirst()
                .orElseThrow(() -> Problem.DAMAGED.error(
                        ArchiveLayout.manifestOf(folder) + " lacks a table that the index says it has"));
    }
}
