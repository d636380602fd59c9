package duet.sites;

import duet.model.DuetException;
import duet.model.Threads;
import duet.model.Units;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Work on something that may be dead or silent, and that a promotion must not wait for. */
public final class Attempt<T> {
    private final String subject;
    private final Duration limit;
    private final CompletableFuture<T> result;

    /** Starts it. Work that takes too long is left behind, not stopped. */
    public Attempt(String subject, Duration limit, Supplier<T> work) {
        this.subject = subject;
        this.limit = limit;
        result = Threads.supply(subject, work).orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS);
    }

    public static Attempt<Boolean> to(String subject, Duration limit, Runnable work) {
        return new Attempt<>(subject, limit, () -> {
            work.run();
            return true;
        });
    }

    /** Waits for the result. */
    public Optional<T> value() {
        return failure().isPresent() ? Optional.empty() : Optional.of(result.join());
    }

    /** Waits for the end, and says what went wrong. */
    public Optional<String> failure() {
        return result.handle((value, thrown) -> Optional.ofNullable(thrown))
                .join()
                .map(thrown -> thrown instanceof TimeoutException
                        ? subject + " did not answer within " + Units.duration(limit)
                        : DuetException.from(thrown).getMessage());
    }
}
