package duet.model;

import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Duet's threads are named, and none keeps the process alive. */
public final class Threads {
    /** Kept beside the log's own context, since a look at that would start the logging, noisily if two threads do. */
    private static final ThreadLocal<@Nullable String> DATABASE = new ThreadLocal<>();

    private Threads() {}

    /** Has this thread's log lines name a database, and those of the threads that it starts. */
    public static void workFor(String database) {
        DATABASE.set(database);
        MDC.put("database", database);
    }

    public static ThreadFactory named(String name) {
        return new ThreadFactoryBuilder()
                .setThreadFactory(work -> new Thread(inheriting(work)))
                .setDaemon(true)
                .setNameFormat(name.replace("%", "%%") + "-%d")
                .build();
    }

    @CanIgnoreReturnValue
    public static Thread start(String name, Runnable work) {
        Thread thread = new Thread(inheriting(work), name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static <T> CompletableFuture<T> supply(String name, Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> start(name, task));
    }

    /** Waits for a result. Whoever made the future bounds the wait. */
    @CanIgnoreReturnValue
    public static <T> T await(Future<T> future) {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw DuetException.from(requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    public static void sleep(Duration duration) {
        try {
            Thread.sleep(duration.toMillis());
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    private static Runnable inheriting(Runnable work) {
        String database = DATABASE.get();
        return database == null
                ? work
                : () -> {
                    workFor(database);
                    work.run();
                };
    }

    private static DuetException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return Problem.UNAVAILABLE.error("Duet is stopping", cause);
    }
}
