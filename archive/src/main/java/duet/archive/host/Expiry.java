package duet.archive.host;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Manifest;
import java.io.IOException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.stream.Stream;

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

    public Expired run() throws IOException {
        List<IndexEntry> index = archive.entries();
        List<Folder> versions = archive.versions();
        NavigableSet<Instant> points = archive.times(ArchiveLayout.POINTS);
        Set<Instant> keptPoints = retention.points(points, now);
        Set<Folder> kept = keptVersions(index, versions, keptPoints);
        Garbage garbage = new Garbage(archive, kept, now);

        List<Instant> oldPoints = List.copyOf(Sets.difference(points, keptPoints));
        List<Folder> oldVersions =
                versions.stream().filter(version -> !kept.contains(version)).toList();
        NavigableSet<Instant> schemas = archive.times(ArchiveLayout.SCHEMAS);
        delete(oldPoints.stream().map(time -> ArchiveLayout.dated(ArchiveLayout.POINTS, time)));
        delete(Sets.difference(schemas, Sets.union(keptPoints, retention.inForce(schemas, now))).stream()
                .map(time -> ArchiveLayout.dated(ArchiveLayout.SCHEMAS, time)));
        delete(index.stream().filter(entry -> !kept.contains(entry.version())).map(IndexEntry::key));
        delete(oldVersions.stream().map(ArchiveLayout::manifestOf));
        if (!dryRun) {
            garbage.sweep(versions);
        }
        return new Expired(
                Lists.transform(oldVersions, Folder::version), oldPoints, garbage.dueBytes(), garbage.waitingBytes());
    }

    private Set<Folder> keptVersions(List<IndexEntry> index, List<Folder> versions, Set<Instant> points)
            throws IOException {
        Set<Folder> kept = retention.versions(index, now);
        // A version that the index lacks is being filed, or was being expired. It must not displace one that it has.
        Set<Folder> indexed = index.stream().map(IndexEntry::version).collect(toSet());
        Set<IndexEntry> all = new HashSet<>(index);
        for (Folder version : versions) {
            try {
                Manifest manifest = archive.manifest(version);
                all.addAll(IndexEntry.of(manifest));
                // Only a rejoin files a version that nobody requested, and it is the only copy of those rows.
                if (manifest.requests().isEmpty()) {
                    kept.add(version);
                }
            } catch (DuetException e) {
                if (!indexed.contains(version)) {
                    throw Garbage.blocked(e);
                }
            }
        }
        kept.addAll(retention.versions(all, now));
        for (Instant point : points) {
            kept.addAll(archive.point(point).tables().values());
        }
        return kept;
    }

    private void delete(Stream<String> keys) throws IOException {
        if (!dryRun) {
            SideBySide.forEach(keys.toList(), archive.files()::delete);
        }
    }
}
