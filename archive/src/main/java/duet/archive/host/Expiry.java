package duet.archive.host;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import duet.archive.host.scratch.Scratch;
import duet.archive.host.scratch.Sorted;
import duet.model.Folder;
import duet.model.Manifest;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Removes what the retention does not keep. Whatever refers to a file is deleted before that file, so the archive is whole
 * wherever this is killed.
 */
public final class Expiry {
    private final Archive archive;
    private final Retention retention;
    private final Instant now;
    private final boolean dryRun;

    public Expiry(Archive archive, Instant now, boolean dryRun) {
        this.archive = archive;
        this.retention = archive.location().retention();
        this.now = now;
        this.dryRun = dryRun;
    }

    /** Tells {@code removed} of each version that goes, oldest first. */
    public Expired run(Consumer<Folder> removed) throws IOException {
        try (Scratch scratch = new Scratch()) {
            Sorted<IndexEntry> index = scratch.sorted(Orders.ENTRIES);
            archive.entries(index::add);
            Sorted<Folder> versions = scratch.sorted(Orders.VERSIONS);
            archive.versions(versions::add);
            NavigableSet<Instant> points = archive.times(ArchiveLayout.POINTS);
            Set<Instant> keptPoints = retention.points(points, now);
            Sorted<Folder> kept = scratch.sorted(Orders.VERSIONS);
            keepVersions(index, versions, kept);
            for (Instant point : keptPoints) {
                archive.point(point).tables().values().forEach(kept::add);
            }
            Garbage garbage = new Garbage(archive, scratch, kept, now);

            List<Instant> oldPoints = List.copyOf(Sets.difference(points, keptPoints));
            NavigableSet<Instant> schemas = archive.times(ArchiveLayout.SCHEMAS);
            delete(oldPoints, time -> ArchiveLayout.dated(ArchiveLayout.POINTS, time));
            delete(
                    Sets.difference(schemas, Sets.union(keptPoints, retention.inForce(schemas, now))),
                    time -> ArchiveLayout.dated(ArchiveLayout.SCHEMAS, time));
            Predicate<Folder> isKept = kept.lookup();
            delete(Iterables.filter(index, entry -> !isKept.test(entry.version())), IndexEntry::key);
            delete(versions.without(kept), ArchiveLayout::manifestOf);
            Garbage.Bytes bytes = dryRun ? garbage.measure() : garbage.sweep(versions);
            long count = 0;
            for (Folder version : versions.without(kept)) {
                removed.accept(version);
                count++;
            }
            return new Expired(count, oldPoints, bytes.due(), bytes.waiting());
        }
    }

    private void keepVersions(Sorted<IndexEntry> index, Sorted<Folder> versions, Sorted<Folder> kept)
            throws IOException {
        try (Scratch scratch = new Scratch()) {
            Sorted<IndexEntry> histories = scratch.sorted(Orders.HISTORIES);
            Sorted<Folder> indexed = scratch.sorted(Orders.VERSIONS);
            for (IndexEntry entry : index) {
                histories.add(entry);
                indexed.add(entry.version());
            }
            // A version that the index lacks is being filed, or was being expired. It must not displace one that it
            // has.
            retention.versions(histories, now, kept::add);
            SideBySide.Step<Manifest> note = manifest -> {
                IndexEntry.of(manifest).forEach(histories::add);
                // Only a rejoin files a version that nobody requested, and it is the only copy of those rows.
                if (manifest.requests().isEmpty()) {
                    kept.add(manifest.folder());
                }
            };
            archive.walk().manifests(versions.without(indexed), note, (version, damage) -> {
                throw Garbage.blocked(damage);
            });
            // The index tells whether an unreadable one is kept. If so, it blocks the search for garbage.
            archive.walk().manifests(versions.within(indexed), note, (version, damage) -> {});
            retention.versions(histories, now, kept::add);
        }
    }

    private <T> void delete(Iterable<T> things, Function<T, String> key) throws IOException {
        if (!dryRun) {
            SideBySide.forEach(things, thing -> archive.files().delete(key.apply(thing)));
        }
    }
}
