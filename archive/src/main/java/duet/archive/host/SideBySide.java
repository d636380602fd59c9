package duet.archive.host;

import com.google.common.base.Throwables;
import duet.model.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs a store's slow calls on a few threads: a disk then shares its syncs among them, and a network its round trips. */
public final class SideBySide {
    private static final int THREADS = 4;

    /** What to do with each item. */
    @FunctionalInterface
    public interface Step<T> {
        void on(T item) throws IOException;
    }

    private SideBySide() {}

    public static <T> void run(Collection<T> items, Consumer<T> step) {
        try {
            forEach(items, step::accept);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Takes no more items after the first failure, and throws it when all threads have stopped. */
    public static <T> void forEach(Collection<T> items, Step<T> step) throws IOException {
        Queue<T> left = new ConcurrentLinkedQueue<>(items);
        AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
        Runnable work = () -> {
            try {
                for (T item = left.poll(); item != null; item = left.poll()) {
                    step.on(item);
                }
            } catch (IOException | RuntimeException e) {
                failure.compareAndSet(null, e);
                left.clear();
            }
        };
        List<CompletableFuture<Void>> others = IntStream.range(1, Math.min(THREADS, items.size()))
                .mapToObj(i -> CompletableFuture.runAsync(work, task -> Threads.start("archive " + i, task)))
                .toList();
        work.run();
        others.forEach(Threads::await);
        Exception first = failure.get();
        if (first != null) {
            Throwables.throwIfUnchecked(first);
            throw (IOException) first;
        }
    }
}
