package duet.archive.host;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Json;
import duet.model.Problem;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The files that no kept version uses. An upload may be about to refer to one, and a restore may be reading it. So each
 * is first written on a dated list, and is deleted only if it is still unused a grace period later.
 */
final class Garbage {
    private final Archive archive;
    private final Instant now;
    private final Map<String, Long> unused = new HashMap<>();
    private final Set<String> listed = new HashSet<>();
    private final Set<String> due = new HashSet<>();
    private final List<String> spentLists = new ArrayList<>();

    /** Reads, and changes nothing. */
    Garbage(Archive archive, Set<Folder> kept, Instant now) throws IOException {
        this.archive = archive;
        this.now = now;
        findUnused(kept);
        Duration grace = archive.location().retention().grace();
        for (Instant time : archive.times(ArchiveLayout.GARBAGE)) {
            String list = ArchiveLayout.dated(ArchiveLayout.GARBAGE, time);
            Set<String> keys = Set.copyOf(List.of(Json.read(archive.text(list), String[].class)));
            if (time.plus(grace).isAfter(now)) {
                listed.addAll(keys);
            } else {
                due.addAll(Sets.intersection(keys, unused.keySet()));
                spentLists.add(list);
            }
        }
    }

    static DuetException blocked(DuetException damage) {
        return Problem.DAMAGED.error(
                "nothing was expired, since it cannot be told which chunks are in use: " + damage.getMessage()
                        + ". See: duet archive verify",
                damage);
    }

    long dueBytes() {
        return Maps.filterKeys(unused, due::contains).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    long waitingBytes() {
        return unused.values().stream().mapToLong(Long::longValue).sum() - dueBytes();
    }

    /** Chunks that were listed long ago may have come back into use: by a version filed, or one expired, just now. */
    void sweep(List<Folder> versionsAtTheStart) throws IOException {
        Set<Folder> present = Set.copyOf(archive.versions());
        Set<Folder> before = Set.copyOf(versionsAtTheStart);
        forgetChunksOf(Sets.difference(present, before));
        Set<String> justExpired =
                Sets.difference(before, present).stream().map(Folder::toString).collect(toSet());
        due.removeIf(
                key -> !unused.containsKey(key) || Arrays.stream(key.split("/")).anyMatch(justExpired::contains));
        Set<String> fresh = Sets.difference(unused.keySet(), Sets.union(listed, due));
        if (!fresh.isEmpty()) {
            archive.put(ArchiveLayout.dated(ArchiveLayout.GARBAGE, now), Json.write(fresh));
        }
        SideBySide.forEach(due, archive.files()::delete);
        SideBySide.forEach(spentLists, archive.files()::delete);
    }

    private void findUnused(Set<Folder> kept) throws IOException {
        Set<String> keptFolders = kept.stream().map(Folder::toString).collect(toSet());
        for (String folder : ArchiveLayout.FOLDERS) {
            archive.plain().list(folder, file -> {
                String[] path = file.key().split("/");
                boolean orphan = folder.equals(ArchiveLayout.CHUNKS)
                        && path.length == 3
                        && path[1].matches(ArchiveLayout.FOLDER_PATTERN)
                        && path[2].endsWith(".zst")
                        && !keptFolders.contains(path[1]);
                if (orphan || file.key().endsWith(".part")) {
                    unused.put(file.key(), file.bytes());
                }
            });
        }
        forgetChunksOf(kept);
    }

    private void forgetChunksOf(Set<Folder> versions) throws IOException {
        for (Folder version : versions) {
            try {
                archive.manifest(version).chunks().map(ArchiveLayout::keyOf).forEach(unused::remove);
            } catch (DuetException e) {
                throw blocked(e);
            }
        }
    }
}
