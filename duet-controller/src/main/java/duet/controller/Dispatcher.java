package duet.controller;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import duet.backup.Backup;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Threads;
import duet.schedule.Batch;
import duet.schedule.Lane;
import duet.schedule.Planner;
import duet.schedule.Stage;
import duet.state.StateDatabase;
import duet.state.Tasks;
import duet.transport.Job;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands planned jobs to the four thread pools. One call is one pass over the stored state. */
final class Dispatcher implements Runnable, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
    private static final Duration LOOK_AGAIN = Duration.ofMillis(100);
    private static final Duration STOP_LIMIT = Duration.ofSeconds(10);
    private static final Duration BETWEEN_PROBES = Duration.ofSeconds(1);

    private final Config config;
    private final Tasks tasks;
    private final List<Lane> lanes;
    private final StageWork work;
    private final Setbacks setbacks;
    private final Map<Stage, ExecutorService> pools;
    private final Map<Job, Batch> running = new ConcurrentHashMap<>();
    /** Lanes whose last job found something away, and when each may try again. They get one job at a time. */
    private final Map<Lane, Instant> ailing = new ConcurrentHashMap<>();

    private final Semaphore wakeUps = new Semaphore(0);
    private final AtomicLong jobsEnded = new AtomicLong();
    private final AtomicBoolean orphansPossible = new AtomicBoolean(true);
    private boolean closed;

    Dispatcher(Config config, StateDatabase state, List<Lane> lanes, StageWork work, Setbacks setbacks) {
        this.config = config;
        this.tasks = new Tasks(state, new Planner(Backup.BATCH_BYTES));
        this.lanes = lanes;
        this.work = work;
        this.setbacks = setbacks;
        pools = Maps.toMap(
                List.of(Stage.values()),
                stage -> Executors.newFixedThreadPool(config.threadsOf(stage), Threads.named(stage.label())));
    }

    void wake() {
        wakeUps.release();
    }

    long jobsEnded() {
        return jobsEnded.get();
    }

    @Override
    public void run() {
        try {
            if (orphansPossible.getAndSet(false)) {
                tasks.releaseAllBut(running.keySet().stream().map(Job::id).toList());
            }
            Set<Lane> withWork = tasks.lanesWithWork(lanes);
            lanes.stream().filter(withWork::contains).forEach(this::fill);
        } catch (RuntimeException e) {
            orphansPossible.set(true);
            throw e;
        }
        if (Uninterruptibles.tryAcquireUninterruptibly(wakeUps, LOOK_AGAIN)) {
            wakeUps.drainPermits();
        }
    }

    /** Aborts the running jobs. Their transactions roll back, and the next controller repeats them. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        running.keySet().forEach(job -> job.fail(Problem.UNAVAILABLE.error("the controller stopped")));
        pools.values().forEach(ExecutorService::shutdown);
        Instant deadline = Instant.now().plus(STOP_LIMIT);
        pools.forEach((stage, pool) -> {
            if (!Uninterruptibles.awaitTerminationUninterruptibly(pool, Duration.between(Instant.now(), deadline))) {
                LOG.warn("a {} job did not stop in time", stage.label());
            }
        });
    }

    private synchronized void fill(Lane lane) {
        int slots = slotsFor(lane);
        if (slots > 0 && !closed) {
            // Large tables leave one thread free, so that a backlog of them holds up no small one.
            long large = running.values().stream()
                    .filter(other -> other.large() && other.lane().stage() == lane.stage())
                    .count();
            tasks.claim(lane, slots, Math.max(1, config.threadsOf(lane.stage()) - 1) - (int) large)
                    .forEach((id, batch) -> {
                        Job job = new Job(id, config.timeouts().job());
                        running.put(job, batch);
                        requireNonNull(pools.get(lane.stage())).execute(() -> perform(job, batch));
                    });
        }
    }

    /** A lane leaves a thread for each other lane of its stage, so that a slow destination holds up no other. */
    private int slotsFor(Lane lane) {
        int threads = config.threadsOf(lane.stage());
        int inStage = (int) running.values().stream()
                .filter(other -> other.lane().stage() == lane.stage())
                .count();
        int inLane = (int) running.values().stream()
                .filter(other -> other.lane().equals(lane))
                .count();
        int others = (int) lanes.stream()
                        .filter(other -> other.stage() == lane.stage())
                        .count()
                - 1;
        Instant nextProbe = ailing.get(lane);
        int share = nextProbe == null
                ? Math.max(1, threads - others)
                : Instant.now().isBefore(nextProbe) ? 0 : 1;
        return Math.min(threads - inStage, share - inLane);
    }

    private void perform(Job job, Batch batch) {
        boolean recorded = false;
        try (job) {
            try {
                work.perform(job, batch);
                ailing.remove(batch.lane());
            } catch (RuntimeException e) {
                DuetException failure = DuetException.from(e);
                if (failure.problem() == Problem.UNAVAILABLE || failure.problem() == Problem.SPOOL_FULL) {
                    ailing.put(batch.lane(), Instant.now().plus(BETWEEN_PROBES));
                } else {
                    ailing.remove(batch.lane());
                }
                job.close();
                setbacks.record(job.id(), batch, failure);
            }
            recorded = true;
        } catch (DuetException e) {
            LOG.warn("could not record the end of a job: {}", e.getMessage());
        } finally {
            running.remove(job);
            orphansPossible.compareAndSet(false, !recorded);
            jobsEnded.incrementAndGet();
            wake();
        }
    }
}
