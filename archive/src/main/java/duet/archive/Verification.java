package duet.archive;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import duet.archive.host.Archive;
import duet.archive.host.ArchiveLayout;
import duet.archive.host.IndexEntry;
import duet.archive.host.Orders;
import duet.archive.host.SideBySide;
import duet.archive.host.scratch.Scratch;
import duet.archive.host.scratch.Sorted;
import duet.model.Chunk;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Json;
import duet.model.Manifest;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Reads an archive back, each chunk once however many versions share it. */
public final class Verification {
    private static final int FAULTS_REMEMBERED = 10_000;

    private final Archive archive;
    private final Scratch scratch;
    private final Sorted<Folder> suspects;

    /** The keys of all chunks that failed, and by chance of a few more, which are merely read again. */
    private final BloomFilter<String> doubted = BloomFilter.create(Funnels.unencodedCharsFunnel(), 1_000_000);

    private final Cache<Chunk, String> faults =
            CacheBuilder.newBuilder().maximumSize(FAULTS_REMEMBERED).build();

    private Verification(Archive archive, Scratch scratch) {
        this.archive = archive;
        this.scratch = scratch;
        suspects = scratch.sorted(Orders.VERSIONS);
    }

    /** Tells {@code progress} how many versions are done, and of how many. */
    public static void run(Archive archive, BiConsumer<Long, Long> progress, Consumer<Damage> found)
            throws IOException {
        try (Scratch scratch = new Scratch()) {
            new Verification(archive, scratch).run(progress, found);
        }
    }

    private void run(BiConsumer<Long, Long> progress, Consumer<Damage> found) throws IOException {
        List<Damage> dated = new ArrayList<>();
        Sorted<Folder> expected = survey(dated::add);
        if (!readChunks(chunksOf(expected), expected, progress)) {
            eachChunkOf(expected, version -> {}, (version, chunk) -> {
                if (doubted.mightContain(chunk.key())) {
                    suspects.add(version);
                }
            });
        }
        if (!dated.isEmpty() || !Iterables.isEmpty(suspects)) {
            // An expiry that ran meanwhile has damaged nothing, and neither has an upload that was half done.
            for (Folder version : suspects.within(survey(found))) {
                examine(version).ifPresent(found);
            }
        }
    }

    /** Checks the restore points and schemas, and returns every version that anything refers to. */
    private Sorted<Folder> survey(Consumer<Damage> found) throws IOException {
        Sorted<Folder> held = scratch.sorted(Orders.VERSIONS);
        NavigableSet<Instant> points = archive.times(ArchiveLayout.POINTS);
        for (Instant time : points) {
            try {
                archive.point(time).tables().values().forEach(held::add);
            } catch (DuetException e) {
                found.accept(
                        new Damage(ArchiveLayout.dated(ArchiveLayout.POINTS, time), null, List.of(), e.getMessage()));
            }
        }
        for (Instant time : Sets.union(points, archive.times(ArchiveLayout.SCHEMAS))) {
            String key = ArchiveLayout.dated(ArchiveLayout.SCHEMAS, time);
            try {
                Json.read(archive.text(key), ObjectNode.class);
            } catch (DuetException e) {
                // The parser's message may quote a password hash.
                found.accept(new Damage(key, null, List.of(), "it is missing or cannot be read"));
            }
        }
        archive.entries(entry -> held.add(entry.version()));
        archive.versions(held::add);
        return held;
    }

    /** Checks the index on the way. */
    private Sorted<Chunk> chunksOf(Sorted<Folder> versions) throws IOException {
        Sorted<Chunk> chunks = scratch.sorted(Orders.CHUNKS);
        eachChunkOf(
                versions,
                version -> checkIndex(version, fault -> suspects.add(version.folder())),
                (version, chunk) -> chunks.add(chunk));
        return chunks;
    }

    /** A version whose chunks cannot be told becomes a suspect. */
    private void eachChunkOf(Sorted<Folder> versions, SideBySide.Step<Manifest> first, BiConsumer<Folder, Chunk> step)
            throws IOException {
        archive.walk()
                .manifests(
                        versions,
                        version -> {
                            first.on(version);
                            try {
                                archive.walk().chunks(version.pieces(), chunk -> step.accept(version.folder(), chunk));
                            } catch (DuetException e) {
                                suspects.add(version.folder());
                            }
                        },
                        (version, damage) -> suspects.add(version));
    }

    /** Returns whether all are whole. A version counts as done when the reading has passed its folder. */
    private boolean readChunks(Sorted<Chunk> chunks, Sorted<Folder> versions, BiConsumer<Long, Long> progress)
            throws IOException {
        long total = Streams.stream(versions).count();
        PeekingIterator<Folder> ahead = Iterators.peekingIterator(versions.iterator());
        AtomicLong done = new AtomicLong();
        AtomicBoolean whole = new AtomicBoolean(true);
        Iterable<Chunk> watched = Iterables.transform(chunks, chunk -> {
            while (ahead.hasNext()
                    && chunk.folder()
                            .version()
                            .isAfter(requireNonNull(ahead.peek()).version())) {
                ahead.next();
                progress.accept(done.incrementAndGet(), total);
            }
            return chunk;
        });
        SideBySide.forEach(watched, chunk -> {
            if (read(chunk).isPresent()) {
                doubted.put(chunk.key());
                whole.set(false);
            }
        });
        progress.accept(total, total);
        return whole.get();
    }

    private Optional<Damage> examine(Folder folder) throws IOException {
        String key = ArchiveLayout.manifestOf(folder);
        Manifest version;
        try {
            version = archive.manifest(folder);
        } catch (DuetException e) {
            return Optional.of(new Damage(key, folder, List.of(), e.getMessage()));
        }
        Faults found = new Faults();
        try {
            archive.walk().chunks(version.pieces(), chunk -> {
                if (doubted.mightContain(chunk.key())) {
                    faultOf(chunk).ifPresent(found::add);
                }
            });
        } catch (DuetException e) {
            found.add(e.getMessage());
        }
        checkIndex(version, found::add);
        return found.isEmpty()
                ? Optional.empty()
                : Optional.of(new Damage(key, folder, version.names(), found.toString()));
    }

    private void checkIndex(Manifest version, Consumer<String> fault) throws IOException {
        for (IndexEntry entry : IndexEntry.of(version)) {
            if (archive.files().size(entry.key()).isEmpty()) {
                fault.accept("the index lacks " + entry.key());
            }
        }
    }

    /** Many versions may share a damaged chunk. */
    private Optional<String> faultOf(Chunk chunk) throws IOException {
        String known = faults.getIfPresent(chunk);
        Optional<String> fault = known != null ? Optional.of(known) : read(chunk);
        fault.ifPresent(text -> faults.put(chunk, text));
        return fault;
    }

    private Optional<String> read(Chunk chunk) throws IOException {
        try {
            archive.copy(chunk, OutputStream.nullOutputStream());
            return Optional.empty();
        } catch (DuetException e) {
            return Optional.of(e.getMessage());
        }
    }
}
