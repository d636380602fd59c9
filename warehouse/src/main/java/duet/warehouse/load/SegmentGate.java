package duet.warehouse.load;

import com.google.common.base.Stopwatch;
import duet.model.Problem;
import duet.model.Threads;
import duet.warehouse.Session;
import duet.warehouse.SessionPool;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Holds Greenplum's readers up for a moment after a load's commit, when they have the snapshot that they will read with but
 * no rows yet. A segment reads pg_attribute to open a table that is new or altered, so a second session queues for that
 * catalog's lock there, behind the load.
 */
final class SegmentGate {
    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final String HOLD = """
            create or replace function pg_temp.duet_gate() returns void language plpgsql
            set allow_segment_dml = on set lock_timeout = '3s' as $$
            begin
                lock table pg_attribute in access exclusive mode;
                perform pg_sleep(3);
            end $$""";
    private static final String IS_SHUT = """
            select count(*) = (select count(*) from gp_segment_configuration where role = 'p' and content >= 0) from pg_locks
            where relation = 'pg_attribute'::regclass and mode = 'AccessExclusiveLock'
              and mppsessionid = ?::int""";

    private record Keeper(long pid, String id) {}

    private SegmentGate() {}

    static void keepShut(SessionPool sessions, Session load, Runnable commit) {
        load.execute("lock table pg_attribute in access share mode");
        CompletableFuture<Keeper> started = new CompletableFuture<>();
        CompletableFuture<Boolean> holding = Threads.supply(
                "gate",
                () -> sessions.call(session -> {
                    session.execute(HOLD);
                    started.complete(new Keeper(
                            session.backendPid(), session.one("show gp_session_id", row -> row.getString(1))));
                    session.execute("do $$ begin perform pg_temp.duet_gate() from gp_dist_random('gp_id'); end $$");
                    return true;
                }));
        holding.whenComplete((done, failure) -> started.completeExceptionally(
                Problem.BUSY.error("could not hold readers up on " + load.label(), failure)));
        Keeper keeper = Threads.await(started);
        try {
            Stopwatch watch = Stopwatch.createStarted();
            while (!load.one(IS_SHUT, row -> row.getBoolean(1), keeper.id())) {
                if (holding.isDone() || watch.elapsed().compareTo(PATIENCE) > 0) {
                    throw Problem.BUSY.error("could not hold readers up on " + load.label());
                }
            }
            commit.run();
        } finally {
            if (!holding.isDone()) {
                load.one("select pg_cancel_backend(?::int)", row -> true, keeper.pid());
            }
        }
    }
}
