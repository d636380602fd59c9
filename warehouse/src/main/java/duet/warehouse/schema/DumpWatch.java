package duet.warehouse.schema;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Threads;
import duet.warehouse.Session;
import duet.warehouse.dialect.Capability;
import duet.warehouse.dialect.Phrase;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/**
 * Keeps Greenplum 6's pg_dump out of ETL's way. It describes even excluded partitioned tables, and holds a root while it
 * waits for a leaf. ETL that has the leaf and then wants the root would be in a deadlock, so the dump is cancelled first.
 */
final class DumpWatch {
    static final String APPLICATION_NAME = "duet-schema-dump";

    // Well below the second after which the server looks for deadlocks.
    private static final Duration INTERVAL = Duration.ofMillis(100);
    private static final String WAITING = "select pid from pg_stat_activity where waiting and application_name = ?";
    private static final String HOLDING =
            "select 1 from pg_locks l where %s and pid = ? and granted and relation >= 16384";

    private DumpWatch() {}

    static String run(Session site, Supplier<String> dump) {
        if (!site.has(Capability.CLASSIC_PARTITIONS)) {
            return dump.get();
        }
        CompletableFuture<String> output = Threads.supply("pg_dump", dump);
        boolean cancelled = false;
        while (true) {
            try {
                return requireNonNull(Uninterruptibles.getUninterruptibly(output, INTERVAL));
            } catch (TimeoutException e) {
                cancelled |= cancelIfInTheWay(site);
            } catch (ExecutionException e) {
                throw cancelled
                        ? Problem.BUSY.error(
                                site.label() + ": pg_dump gave way to a transaction that has locked a partition.", e)
                        : DuetException.from(e);
            }
        }
    }

    private static boolean cancelIfInTheWay(Session site) {
        boolean cancelled = false;
        for (int pid : site.list(WAITING, row -> row.getInt(1), APPLICATION_NAME)) {
            if (!site.list(HOLDING.formatted(site.sql(Phrase.IS_COORDINATORS_LOCK)), row -> true, pid)
                    .isEmpty()) {
                cancelled |= site.one("select pg_cancel_backend(?)", row -> row.getBoolean(1), pid);
            }
        }
        return cancelled;
    }
}
