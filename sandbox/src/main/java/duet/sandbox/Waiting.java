package duet.sandbox;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.DuetException;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Bounded waits, and work done side by side. */
final class Waiting {
    private static final Duration PAUSE = Duration.ofMillis(25);

    private Waiting() {}

    /** Returns whether the condition came true in time. An interrupt is kept for later, so that cleaning up completes. */
    @CanIgnoreReturnValue
    static boolean until(Duration limit, BooleanSupplier condition) {
        long deadline = System.nanoTime() + limit.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                return false;
            }
            Uninterruptibles.sleepUninterruptibly(PAUSE);
        }
        return true;
    }

    /** Lets every action finish before it reports a failure, so that none starts a server behind the clean-up's back. */
    static <T> void forAll(Collection<T> items, Consumer<T> action) {
        CompletableFuture<?>[] work = items.stream()
                .map(item -> CompletableFuture.runAsync(
                        () -> action.accept(item), task -> new Thread(task, "sandbox").start()))
                .toArray(CompletableFuture<?>[]::new);
        try {
            CompletableFuture.allOf(work).join();
        } catch (CompletionException e) {
            throw DuetException.from(e);
        }
    }
}
