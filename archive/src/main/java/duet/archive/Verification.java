package duet.archive;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Sets;
import duet.archive.host.Archive;
import duet.archive.host.ArchiveLayout;
import duet.archive.host.IndexEntry;
import duet.archive.host.SideBySide;
import duet.model.Chunk;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Json;
import duet.model.Manifest;
import duet.model.Units;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Reads an archive back, each chunk once however many versions share it. */
public final class Verification {
    private final Archive archive;
    private final List<Damage> found = new ArrayList<>();
    /** Few chunks are shared, so only those are remembered: with their fault, or with an empty text. */
    private final Map<Chunk, String> shared = new ConcurrentHashMap<>();

    private Verification(Archive archive) {
        this.archive = archive;
    }

    /** Tells {@code progress} how many versions are done, and of how many. */
    public static List<Damage> of(Archive archive, BiConsumer<Integer, Integer> progress) throws IOException {
        Verification verification = new Verification(archive);
        Set<Folder> expected = verification.survey();
        int done = 0;
        // Newest first, since a version shares chunks only with earlier ones.
        for (Folder version :
                expected.stream().sorted(comparing(Folder::version).reversed()).toList()) {
            verification.checkVersion(version);
            progress.accept(++done, expected.size());
        }
        return verification.withoutExpired();
    }

    /** Checks the restore points and schemas, and returns every version that anything refers to. */
    private Set<Folder> survey() throws IOException {
        Set<Folder> held = new HashSet<>();
        NavigableSet<Instant> points = archive.times(ArchiveLayout.POINTS);
        for (Instant time : points) {
            try {
                held.addAll(archive.point(time).tables().values());
            } catch (DuetException e) {
                found.add(new Damage(ArchiveLayout.dated(ArchiveLayout.POINTS, time), null, List.of(), e.getMessage()));
            }
        }
        for (Instant time : Sets.union(points, archive.times(ArchiveLayout.SCHEMAS))) {
            String key = ArchiveLayout.dated(ArchiveLayout.SCHEMAS, time);
            try {
                Json.read(archive.text(key), ObjectNode.class);
            } catch (DuetException e) {
                // The parser's message may quote a password hash.
                found.add(new Damage(key, null, List.of(), "it is missing or cannot be read"));
            }
        }
        archive.entries().forEach(entry -> held.add(entry.version()));
        held.addAll(archive.versions());
        return held;
    }

    private void checkVersion(Folder folder) throws IOException {
        String key = ArchiveLayout.manifestOf(folder);
        Manifest version;
        try {
            version = archive.manifest(folder);
        } catch (DuetException e) {
            found.add(new Damage(key, folder, List.of(), e.getMessage()));
            return;
        }
        Set<String> faults = new ConcurrentSkipListSet<>();
        SideBySide.forEach(version.chunks().toList(), chunk -> faults.add(faultOf(chunk, folder)));
        faults.remove("");
        for (IndexEntry entry : IndexEntry.of(version)) {
            if (archive.files().size(entry.key()).isEmpty()) {
                faults.add("the index lacks " + entry.key());
            }
        }
        if (!faults.isEmpty()) {
            found.add(new Damage(key, folder, version.names(), Units.some(faults)));
        }
    }

    private String faultOf(Chunk chunk, Folder user) throws IOException {
        boolean own = chunk.folder().equals(user);
        String fault = own ? shared.remove(chunk) : shared.get(chunk);
        if (fault == null) {
            try {
                archive.copy(chunk, OutputStream.nullOutputStream());
                fault = "";
            } catch (DuetException e) {
                fault = e.getMessage();
            }
            if (!own) {
                shared.put(chunk, fault);
            }
        }
        return fault;
    }

    /** An expiry that ran meanwhile has damaged nothing, and neither has an upload that was half done. */
    private List<Damage> withoutExpired() throws IOException {
        if (found.isEmpty()) {
            return found;
        }
        Set<Folder> suspects = found.stream()
                .flatMap(damage -> Stream.ofNullable(damage.version()))
                .collect(toSet());
        found.clear();
        Set<Folder> expected = survey();
        for (Folder version : Sets.intersection(suspects, expected).stream()
                .sorted(comparing(Folder::version))
                .toList()) {
            checkVersion(version);
        }
        return found;
    }
}
