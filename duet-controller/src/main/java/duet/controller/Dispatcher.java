package duet.controller;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import duet.backup.Backup;
import duet.config.Config;
import duet.controller.Workers.Running;
import duet.controller.Workers.Wish;
import duet.model.DuetException;
import duet.model.JobId;
import duet.model.Problem;
import duet.model.Stage;
import duet.model.Threads;
import duet.schedule.Batch;
import duet.schedule.Lane;
import duet.schedule.Planner;
import duet.schedule.PooledLane;
import duet.schedule.Task;
import duet.state.StateDatabase;
import duet.state.Tasks;
import duet.transport.Job;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands planned jobs to the four thread pools. One call is one pass over the stored state. */
final class Dispatcher implements Runnable, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
    private static final Duration LOOK_AGAIN = Duration.ofMillis(100);
    private static final Duration STOP_LIMIT = Duration.ofSeconds(10);
    private static final Duration ARCHIVE_GIVES_WAY = Duration.ofSeconds(10);
    private static final Duration BETWEEN_PROBES = Duration.ofSeconds(1);

    private final Config config;
    private final Clock clock;
    private final Tasks tasks;
    private final List<PooledLane> pooledLanes;
    private final StageWork work;
    private final Setbacks setbacks;
    private final Map<Stage, ExecutorService> pools;
    private final Workers workers;
    /** Lanes whose last job found something away, and when each may try again. They get one job at a time. */
    private final Map<Lane, Instant> ailing = new ConcurrentHashMap<>();

    private final Semaphore wakeUps = new Semaphore(0);
    private final AtomicLong jobsEnded = new AtomicLong();
    private final AtomicBoolean orphansPossible = new AtomicBoolean(true);
    private boolean closed;

    Dispatcher(
            Config config, StateDatabase state, List<Lane> lanes, StageWork work, Setbacks setbacks, Workers workers) {
        this.config = config;
        this.workers = workers;
        clock = state.clock();
        this.tasks = new Tasks(state, new Planner(Backup.BATCH_BYTES));
        pooledLanes = lanes.stream()
                .flatMap(lane -> config.pools().stream().map(pool -> new PooledLane(lane, pool)))
                .toList();
        this.work = work;
        this.setbacks = setbacks;
        pools = Maps.toMap(
                List.of(Stage.values()), stage -> Executors.newCachedThreadPool(Threads.named(stage.label())));
        workers.join(this);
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
                tasks.releaseAllBut(workers.jobsOf(this).stream().map(Job::id).toList());
            }
            Map<PooledLane, Duration> withWork = tasks.lanesWithWork(pooledLanes);
            workers.keepWaiting(this, withWork.keySet());
            pooledLanes.forEach(pooled ->
                    Optional.ofNullable(withWork.get(pooled)).ifPresent(waited -> fillInTurn(pooled, waited)));
        } catch (RuntimeException e) {
            workers.keepWaiting(this, Set.of());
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
        synchronized (workers) {
            closed = true;
            workers.leave(this);
        }
        workers.jobsOf(this).forEach(job -> job.fail(Problem.UNAVAILABLE.error("the controller stopped")));
        pools.values().forEach(ExecutorService::shutdown);
        Instant deadline = Instant.now().plus(STOP_LIMIT);
        pools.forEach((stage, pool) -> {
            if (!Uninterruptibles.awaitTerminationUninterruptibly(pool, Duration.between(Instant.now(), deadline))) {
                LOG.warn("a {} job did not stop in time", stage.label());
            }
        });
    }

    private void fillInTurn(PooledLane pooled, Duration waited) {
        Wish any = new Wish(pooled, false);
        Wish large = new Wish(pooled, true);
        synchronized (workers) {
            boolean wanted = !closed && !givesWay(pooled, waited);
            int slots = wanted && workers.isNext(this, any) ? slotsFor(pooled) : 0;
            int largeSlots = workers.isNext(this, large) ? largeSlotsFor(pooled) : 0;
            if (wanted) {
                fill(pooled, slots, largeSlots);
            }
            boolean waits = wanted && !ailing.containsKey(pooled.lane());
            workers.note(this, any, slots > 0, waits && (slots <= 0 || slotsFor(pooled) <= 0));
            workers.note(
                    this,
                    large,
                    slots > 0 && largeSlots > 0,
                    waits && (slots <= 0 || largeSlots <= 0 || largeSlotsFor(pooled) <= 0));
        }
    }

    private void fill(PooledLane pooled, int slots, int largeSlots) {
        if (slots > 0) {
            start(pooled, tasks.claim(pooled, slots, largeSlots, null));
        }
        if (!ailing.containsKey(pooled.lane()) && (slotsFor(pooled) <= 0 || largeSlotsFor(pooled) <= 0)) {
            // Lest one requester's work fill a stage, the others then get a thread on top.
            soleRequester(pooled).ifPresent(requester -> start(pooled, tasks.claim(pooled, 1, 1, requester)));
        }
    }

    private Optional<String> soleRequester(PooledLane pooled) {
        Set<String> requesters = workers.running().stream()
                .filter(other -> other.pooled().equals(pooled))
                .flatMap(other -> other.batch().tasks().stream())
                .map(Task::requester)
                .collect(toSet());
        return requesters.size() == 1 ? requesters.stream().findAny() : Optional.empty();
    }

    private void start(PooledLane pooled, Map<JobId, Batch> claimed) {
        claimed.forEach((id, batch) -> {
            Job job = new Job(id, config.timeouts().job());
            workers.begin(job, new Running(this, pooled, batch));
            requireNonNull(pools.get(pooled.lane().stage())).execute(() -> perform(job, batch));
        });
    }

    /** A burst reaches the standbys sooner if it need not share the hosts with its own archiving. */
    private boolean givesWay(PooledLane pooled, Duration waited) {
        return pooled.lane().stage() == Stage.ARCHIVE
                && waited.compareTo(ARCHIVE_GIVES_WAY) < 0
                && count(other -> other.pooled().lane().stage() != Stage.ARCHIVE
                                && !ailing.containsKey(other.pooled().lane()))
                        > 0;
    }

    /** A lane leaves a thread for each other lane of its stage, so that a slow destination holds up no other. */
    private int shareOf(PooledLane pooled) {
        int others =
                (int) pooledLanes.stream().filter(pooled::sharesThreadsWith).count() - 1;
        return Math.max(1, threadsOf(pooled) - others);
    }

    /** Large tables leave a thread of the pool free, and one of the lane's share, so that they hold up no small one. */
    private int largeSlotsFor(PooledLane pooled) {
        return Math.min(
                Math.max(1, threadsOf(pooled) - 1)
                        - count(other -> other.batch().large() && other.pooled().sharesThreadsWith(pooled)),
                Math.max(1, shareOf(pooled) - 1)
                        - count(other -> other.batch().large() && other.pooled().equals(pooled)));
    }

    private int slotsFor(PooledLane pooled) {
        Instant nextProbe = ailing.get(pooled.lane());
        int share = nextProbe == null ? shareOf(pooled) : clock.instant().isBefore(nextProbe) ? 0 : 1;
        return Math.min(
                threadsOf(pooled) - count(other -> other.pooled().sharesThreadsWith(pooled)),
                share - count(other -> other.pooled().equals(pooled)));
    }

    private int threadsOf(PooledLane pooled) {
        return config.threadsOf(pooled.lane().stage(), pooled.pool());
    }

    private int count(Predicate<Running> chosen) {
        return (int) workers.running().stream().filter(chosen).count();
    }

    private void perform(Job job, Batch batch) {
        boolean recorded = false;
        LogContext.enter(batch);
        try (job) {
            try {
                work.perform(job, batch);
                ailing.remove(batch.lane());
            } catch (RuntimeException e) {
                DuetException failure = DuetException.from(e);
                if (failure.problem() == Problem.UNAVAILABLE || failure.problem() == Problem.SPOOL_FULL) {
                    ailing.put(batch.lane(), clock.instant().plus(BETWEEN_PROBES));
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
            workers.end(job);
            orphansPossible.compareAndSet(false, !recorded);
            jobsEnded.incrementAndGet();
            wake();
        }
    }
}
