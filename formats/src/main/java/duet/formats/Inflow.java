package duet.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import com.google.common.collect.Queues;
import com.google.common.hash.Hashing;
import com.google.common.util.concurrent.AtomicLongMap;
import duet.model.Chunk;
import duet.model.Cut;
import duet.model.Manifest;
import duet.model.Piece;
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
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * The chunks of a version's open slices, as they reach the standby. A load holds its locks while it waits for them, so it is
 * rolled back as soon as they come too slowly. A sealed version has no open slice, and asks for none.
 */
public final class Inflow {
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final int MOST_WAITING = 4 * Piece.CHUNKS_PER_PAGE;

    private final Map<Key, BlockingQueue<Cut>> arrived = new ConcurrentHashMap<>();
    private final AtomicInteger waiting = new AtomicInteger();
    private final AtomicLongMap<TableName> rowsTaken = AtomicLongMap.create();
    private final AtomicLongMap<TableName> sumsTaken = AtomicLongMap.create();
    private final AtomicLongMap<Integer> waitedNanos = AtomicLongMap.create();
    private final CompletableFuture<Manifest> sealed = new CompletableFuture<>();
    private final Supplier<Stopwatch> sinceStart = Suppliers.memoize(Stopwatch::createStarted);

    private record Key(TableName part, int segment) {}

    /** The chunk is whole in the standby's spool. */
    public void add(Cut cut) {
        if (waiting.incrementAndGet() > MOST_WAITING) {
            throw Problem.UNAVAILABLE.error("the load has fallen far behind the dump");
        }
        queueOf(new Key(cut.part(), cut.segment())).add(cut);
    }

    /** Allows the load to commit, if it has loaded just this. */
    public void seal(Manifest version) {
        sealed.complete(version);
    }

    /** Waits for a slice's next chunk, and is empty at its end. A segment may wait for about as long as it has worked. */
    public Optional<Chunk> next(TableName part, int segment) {
        long allowance =
                PATIENCE.toNanos() + Math.min(0, sinceStart.get().elapsed().toNanos() - 2 * waitedNanos.get(segment));
        Stopwatch watch = Stopwatch.createStarted();
        List<Cut> next = new ArrayList<>();
        if (Queues.drainUninterruptibly(
                        queueOf(new Key(part, segment)), next, 1, Duration.ofNanos(Math.max(0, allowance)))
                == 0) {
            throw Problem.UNAVAILABLE.error("the chunks of " + part + " arrive more slowly than they are loaded");
        }
        waiting.decrementAndGet();
        waitedNanos.addAndGet(segment, watch.elapsed().toNanos());
        Optional<Chunk> chunk = Optional.ofNullable(next.get(0).chunk());
        chunk.ifPresent(one -> {
            rowsTaken.addAndGet(part, one.rows());
            sumsTaken.addAndGet(part, hashOf(one));
        });
        return chunk;
    }

    public long rowsTaken(TableName part) {
        return rowsTaken.get(part);
    }

    /** Whether a load has taken chunks, which a second attempt would not get again. */
    public boolean isSpent() {
        return !waitedNanos.isEmpty();
    }

    /** Waits for an outline's sealed manifest, and throws unless it lists just the chunks that were taken. */
    public Manifest confirm(Job job, Manifest outline, Piece.Reader lists) {
        if (outline.fresh().noneMatch(Piece::isOpen)) {
            return outline;
        }
        CompletableFuture.delayedExecutor(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .execute(() -> sealed.completeExceptionally(
                        Problem.UNAVAILABLE.error("its rows are loaded, but its version is not ready")));
        Manifest version = job.await(sealed);
        AtomicLongMap<TableName> listed = AtomicLongMap.create();
        version.tables().stream()
                .flatMap(table -> table.parts().stream())
                .forEach(part -> part.fresh().stream()
                        .flatMap(piece -> piece.open(lists).stream())
                        .flatMap(slice -> slice.chunks().stream())
                        .forEach(chunk -> listed.addAndGet(part.table(), hashOf(chunk))));
        if (!listed.asMap().equals(sumsTaken.asMap()) || !version.views().equals(outline.views())) {
            throw Problem.FAILED.error("version " + version.version() + " is not what was loaded ahead of it");
        }
        return version;
    }

    private static long hashOf(Chunk chunk) {
        return Hashing.sha256().hashString(chunk.toString(), UTF_8).asLong();
    }

    private BlockingQueue<Cut> queueOf(Key key) {
        return arrived.computeIfAbsent(key, absent -> new LinkedBlockingQueue<>());
    }
}
