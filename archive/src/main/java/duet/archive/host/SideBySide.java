package duet.archive.host;

import com.google.common.base.Throwables;
import duet.model.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a store's slow calls on a few threads: a disk then shares its syncs among them, and a network its round trips. */
public final class SideBySide<T> {
    private static final int THREADS = 4;

    private final Iterator<T> left;
    private final Step<T> step;
    private final Queue<CompletableFuture<Void>> others = new ConcurrentLinkedQueue<>();
    private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
    private int threads = 1;

    /** What to do with each item. */
    @FunctionalInterface
    public interface Step<T> {
        void on(T item) throws IOException;
    }

    private SideBySide(Iterator<T> left, Step<T> step) {
        this.left = left;
        this.step = step;
    }

    public static <T> void run(Collection<T> items, Consumer<T> step) {
        try {
            forEach(items, step::accept);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Takes an item only when a thread is free, and no more after the first failure, which it throws when all have stopped. */
    public static <T> void forEach(Iterable<T> items, Step<T> step) throws IOException {
        SideBySide<T> work = new SideBySide<>(items.iterator(), step);
        work.work();
        // Each was started by one that had not ended yet.
        for (CompletableFuture<Void> other = work.others.poll(); other != null; other = work.others.poll()) {
            Threads.await(other);
        }
        Exception first = work.failure.get();
        if (first != null) {
            Throwables.throwIfUnchecked(first);
            throw (IOException) first;
        }
    }

    private void work() {
        try {
            for (T item = take(); item != null; item = take()) {
                step.on(item);
            }
        } catch (IOException | RuntimeException e) {
            failure.compareAndSet(null, e);
        }
    }

    private synchronized @Nullable T take() {
        try {
            if (failure.get() != null || !left.hasNext()) {
                return null;
            }
            T item = left.next();
            if (threads < THREADS && left.hasNext()) {
                String name = "archive " + threads++;
                others.add(CompletableFuture.runAsync(this::work, task -> Threads.start(name, task)));
            }
            return item;
        } catch (RuntimeException e) {
            // Before another thread asks the broken iterator, and fails for that reason.
            failure.compareAndSet(null, e);
            return null;
        }
    }
}
