package duet.restore;

import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Queues;
import com.google.common.util.concurrent.AtomicLongMap;
import duet.model.Chunk;
import duet.model.Cut;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.TableName;
import duet.transport.Job;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * The chunks of a version that is still being dumped, as they reach the standby. A load that starts on them holds its locks
 * while it waits, so it is rolled back as soon as they come too slowly.
 */
public final class Inflow {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final Map<Key, BlockingQueue<Cut>> arrived = new ConcurrentHashMap<>();
    private final ListMultimap<Key, Chunk> taken = Multimaps.synchronizedListMultimap(ArrayListMultimap.create());
    private final AtomicLongMap<Integer> waitedNanos = AtomicLongMap.create();
    private final CompletableFuture<Manifest> sealed = new CompletableFuture<>();
    private final Supplier<Stopwatch> sinceStart = Suppliers.memoize(Stopwatch::createStarted);

    private record Key(TableName part, int segment) {}

    /** The chunk is whole in the standby's spool. */
    public void add(Cut cut) {
        queueOf(new Key(cut.part(), cut.segment())).add(cut);
    }

    /** Allows the load to commit, if it has loaded just this. */
    public void seal(Manifest version) {
        sealed.complete(version);
    }

    /** Waits for a slice's next chunk, and is empty at its end. A segment may wait for about as long as it has worked. */
    Optional<Chunk> next(TableName part, int segment) {
        Key key = new Key(part, segment);
        long allowance =
                PATIENCE.toNanos() + Math.min(0, sinceStart.get().elapsed().toNanos() - 2 * waitedNanos.get(segment));
        Stopwatch watch = Stopwatch.createStarted();
        List<Cut> next = new ArrayList<>();
        if (Queues.drainUninterruptibly(queueOf(key), next, 1, Duration.ofNanos(Math.max(0, allowance))) == 0) {
            throw Problem.UNAVAILABLE.error("the chunks of " + part + " arrive more slowly than they are loaded");
        }
        waitedNanos.addAndGet(segment, watch.elapsed().toNanos());
        Optional<Chunk> chunk = Optional.ofNullable(next.get(0).chunk());
        chunk.ifPresent(one -> taken.put(key, one));
        return chunk;
    }

    long rowsTaken(Filling filling) {
        return filling.slices().stream()
                .flatMap(slice -> taken.get(new Key(filling.table().name(), slice.segment())).stream())
                .mapToLong(Chunk::rows)
                .sum();
    }

    /** Waits for the sealed manifest, and throws unless it lists just the chunks that were loaded. */
    Newest confirm(Job job, Newest outline) {
        CompletableFuture.delayedExecutor(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .execute(() -> sealed.completeExceptionally(
                        Problem.UNAVAILABLE.error("its rows are loaded, but its version is not ready")));
        Manifest version = job.await(sealed);
        ListMultimap<Key, Chunk> listed = ArrayListMultimap.create();
        version.tables().stream()
                .flatMap(table -> table.parts().stream())
                .forEach(part -> part.slices()
                        .forEach(slice ->
                                listed.putAll(new Key(part.table(), slice.segment()), version.freshChunks(slice))));
        Newest whole = Newest.of(List.of(version), Map.of());
        if (!listed.equals(taken)
                || whole.copies().size() != outline.copies().size()
                || !whole.views().equals(outline.views())) {
            throw Problem.FAILED.error("version " + version.version() + " is not what was loaded ahead of it");
        }
        return whole;
    }

    private BlockingQueue<Cut> queueOf(Key key) {
        return arrived.computeIfAbsent(key, absent -> new LinkedBlockingQueue<>());
    }
}
