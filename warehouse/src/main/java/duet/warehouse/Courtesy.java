package duet.warehouse;

import com.google.common.util.concurrent.Uninterruptibles;
import duet.model.Threads;
import duet.warehouse.dialect.Phrase;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;

/** Cancels a session's statements whenever somebody waits for a table that it has locked, so that a mere look holds up no ETL. */
public final class Courtesy {
    private static final Duration INTERVAL = Duration.ofMillis(50);
    private static final String CANCEL = """
            select pg_cancel_backend(?::int) where exists (
              select from pg_locks l where locktype = 'relation' and database = (select oid from pg_database where datname = current_database())
              group by relation having bool_or(not granted) and bool_or(granted and pid = ?::int and %s))""";

    private Courtesy() {}

    public static <T> T during(SessionPool sessions, Session reader, Supplier<T> work) {
        long pid = reader.backendPid();
        CountDownLatch done = new CountDownLatch(1);
        CompletableFuture<Boolean> watch = Threads.supply("courtesy", () -> {
            while (!Uninterruptibles.awaitUninterruptibly(done, INTERVAL)) {
                sessions.run(other ->
                        other.forEach(CANCEL.formatted(other.sql(Phrase.IS_COORDINATORS_LOCK)), row -> {}, pid, pid));
            }
            return true;
        });
        try {
            return work.get();
        } finally {
            done.countDown();
            // A late cancel would strike the session's next user.
            Threads.await(watch);
        }
    }
}
