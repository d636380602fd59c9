package duet.archive.host;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.collect.Iterables;
import duet.archive.host.scratch.Coding;
import duet.archive.host.scratch.Scratch;
import duet.archive.host.scratch.Sorted;
import duet.model.Chunk;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Json;
import duet.model.Problem;
import duet.model.Store;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The files that no kept version uses. An upload may be about to refer to one, and a restore may be reading it. So each
 * is first written on a dated list, and is deleted only if it is still unused a grace period later.
 */
final class Garbage {
    private static final Pattern IN_A_VERSION =
            Pattern.compile("(" + ArchiveLayout.CHUNKS + "/" + ArchiveLayout.FOLDER_PATTERN + "/)[^/]+");

    private final Archive archive;
    private final Scratch scratch;
    private final Instant now;
    private final Sorted<Store.Entry> chunksAndUnfinished;
    private final Sorted<String> usedFolders;
    private final Sorted<String> borrowedChunks;
    private final Sorted<String> justExpiredFolders;
    private final Sorted<String> listedLately;
    private final Sorted<String> listedLongAgo;
    private final List<String> spentLists = new ArrayList<>();

    /** The sizes of the files that go now, and of those that must wait. */
    record Bytes(long due, long waiting) {}

    /** Reads, and changes nothing. */
    Garbage(Archive archive, Scratch scratch, Iterable<Folder> kept, Instant now) throws IOException {
        this.archive = archive;
        this.scratch = scratch;
        this.now = now;
        chunksAndUnfinished = scratch.sorted(Orders.FILES);
        usedFolders = scratch.sorted(Coding.TEXT);
        borrowedChunks = scratch.sorted(Coding.TEXT);
        justExpiredFolders = scratch.sorted(Coding.TEXT);
        listedLately = scratch.sorted(Coding.TEXT);
        listedLongAgo = scratch.sorted(Coding.TEXT);
        for (String folder : ArchiveLayout.FOLDERS) {
            archive.plain().list(folder, file -> {
                if (isUnfinished(file) || (Chunk.isChunk(file.key()) && folderOf(file) != null)) {
                    chunksAndUnfinished.add(file);
                }
            });
        }
        spareChunksOf(kept);
        Duration grace = archive.location().retention().grace();
        for (Instant time : archive.times(ArchiveLayout.GARBAGE)) {
            String list = ArchiveLayout.dated(ArchiveLayout.GARBAGE, time);
            if (time.plus(grace).isAfter(now)) {
                readList(list, listedLately);
            } else {
                readList(list, listedLongAgo);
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

    Bytes measure() {
        return judge(key -> {}, key -> {});
    }

    /** Chunks that were listed long ago may have come back into use: by a version filed, or one expired, just now. */
    Bytes sweep(Sorted<Folder> versionsAtTheStart) throws IOException {
        Sorted<Folder> present = scratch.sorted(Orders.VERSIONS);
        archive.versions(present::add);
        spareChunksOf(present.without(versionsAtTheStart));
        versionsAtTheStart.without(present).forEach(version -> justExpiredFolders.add(folderOf(version)));
        Sorted<String> due = scratch.sorted(Coding.TEXT);
        Sorted<String> waiting = scratch.sorted(Coding.TEXT);
        Bytes bytes = judge(due::add, waiting::add);
        Iterable<String> fresh = waiting.without(listedLately);
        if (!Iterables.isEmpty(fresh)) {
            archive.files()
                    .put(
                            ArchiveLayout.dated(ArchiveLayout.GARBAGE, now),
                            out -> Json.MAPPER
                                    .writer()
                                    .without(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
                                    .writeValue(out, fresh.iterator()));
        }
        SideBySide.forEach(due, archive.files()::delete);
        SideBySide.forEach(spentLists, archive.files()::delete);
        return bytes;
    }

    /** Sorts the unused files into those whose grace is over, and the rest. */
    private Bytes judge(Consumer<String> due, Consumer<String> waiting) {
        Predicate<String> isUsedFolder = usedFolders.lookup();
        Predicate<String> isBorrowed = borrowedChunks.lookup();
        Predicate<String> isJustExpired = justExpiredFolders.lookup();
        Predicate<String> wasListed = listedLongAgo.lookup();
        long dueBytes = 0;
        long waitingBytes = 0;
        for (Store.Entry file : chunksAndUnfinished) {
            String folder = folderOf(file);
            if (!isUnfinished(file) && (isUsedFolder.test(requireNonNull(folder)) || isBorrowed.test(file.key()))) {
                continue;
            }
            if (wasListed.test(file.key()) && (folder == null || !isJustExpired.test(folder))) {
                due.accept(file.key());
                dueBytes += file.bytes();
            } else {
                waiting.accept(file.key());
                waitingBytes += file.bytes();
            }
        }
        return new Bytes(dueBytes, waitingBytes);
    }

    private void spareChunksOf(Iterable<Folder> versions) throws IOException {
        try {
            archive.walk().manifests(versions, version -> {
                usedFolders.add(folderOf(version.folder()));
                archive.walk().chunks(version.pieces(), chunk -> {
                    if (!chunk.folder().equals(version.folder())) {
                        borrowedChunks.add(ArchiveLayout.keyOf(chunk));
                    }
                });
            });
        } catch (DuetException e) {
            throw blocked(e);
        }
    }

    private void readList(String list, Sorted<String> keys) throws IOException {
        try (InputStream in = archive.open(list);
                JsonParser json = Json.MAPPER.createParser(in)) {
            if (json.nextToken() == JsonToken.START_ARRAY) {
                for (String key = json.nextTextValue(); key != null; key = json.nextTextValue()) {
                    keys.add(key);
                }
            }
            if (json.currentToken() != JsonToken.END_ARRAY) {
                throw Problem.DAMAGED.error(list + " is not a list of files");
            }
        } catch (JsonProcessingException e) {
            throw Problem.DAMAGED.error(list + " is not a list of files: " + e.getOriginalMessage(), e);
        }
    }

    private static boolean isUnfinished(Store.Entry file) {
        return file.key().endsWith(".part");
    }

    private static String folderOf(Folder version) {
        return ArchiveLayout.CHUNKS + "/" + version + "/";
    }

    private static @Nullable String folderOf(Store.Entry file) {
        Matcher key = IN_A_VERSION.matcher(file.key());
        return key.matches() ? key.group(1) : null;
    }
}
