package duet.controller;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import duet.backup.Backup;
import duet.config.Config;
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
    private final List<PooledLane> lines;
    private final StageWork work;
    private final Setbacks setbacks;
    private final Map<Stage, ExecutorService> pools;
    private final Map<Job, Running> running = new ConcurrentHashMap<>();
    /** Lanes whose last job found something away, and when each may try again. They get one job at a time. */
    private final Map<Lane, Instant> ailing = new ConcurrentHashMap<>();

    private final Semaphore wakeUps = new Semaphore(0);
    private final AtomicLong jobsEnded = new AtomicLong();
    private final AtomicBoolean orphansPossible = new AtomicBoolean(true);
    private boolean closed;

    private record Running(PooledLane line, Batch batch) {}

    Dispatcher(Config config, StateDatabase state, List<Lane> lanes, StageWork work, Setbacks setbacks) {
        this.config = config;
        clock = state.clock();
        this.tasks = new Tasks(state, new Planner(Backup.BATCH_BYTES));
        lines = lanes.stream()
                .flatMap(lane -> config.pools().stream().map(pool -> new PooledLane(lane, pool)))
                .toList();
        this.work = work;
        this.setbacks = setbacks;
        pools = Maps.toMap(
                List.of(Stage.values()), stage -> Executors.newCachedThreadPool(Threads.named(stage.label())));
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
            Map<PooledLane, Duration> withWork = tasks.linesWithWork(lines);
            lines.forEach(line -> Optional.ofNullable(withWork.get(line)).ifPresent(waited -> fill(line, waited)));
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

    private synchronized void fill(PooledLane line, Duration waited) {
        if (closed || givesWay(line, waited)) {
            return;
        }
        int slots = slotsFor(line);
        if (slots > 0) {
            start(line, tasks.claim(line, slots, largeSlotsFor(line), null));
        }
        if (!ailing.containsKey(line.lane()) && (slotsFor(line) <= 0 || largeSlotsFor(line) <= 0)) {
            // Lest one requester's work fill a stage, the others then get a thread on top.
            soleRequester(line).ifPresent(requester -> start(line, tasks.claim(line, 1, 1, requester)));
        }
    }

    private Optional<String> soleRequester(PooledLane line) {
        Set<String> requesters = running.values().stream()
                .filter(other -> other.line().equals(line))
                .flatMap(other -> other.batch().tasks().stream())
                .map(Task::requester)
                .collect(toSet());
        return requesters.size() == 1 ? requesters.stream().findAny() : Optional.empty();
    }

    private void start(PooledLane line, Map<JobId, Batch> claimed) {
        claimed.forEach((id, batch) -> {
            Job job = new Job(id, config.timeouts().job());
            running.put(job, new Running(line, batch));
            requireNonNull(pools.get(line.lane().stage())).execute(() -> perform(job, batch));
        });
    }

    /** A burst reaches the standbys sooner if it need not share the hosts with its own archiving. */
    private boolean givesWay(PooledLane line, Duration waited) {
        return line.lane().stage() == Stage.ARCHIVE
                && waited.compareTo(ARCHIVE_GIVES_WAY) < 0
                && count(other -> other.line().lane().stage() != Stage.ARCHIVE
                                && !ailing.containsKey(other.line().lane()))
                        > 0;
    }

    /** A lane leaves a thread for each other lane of its stage, so that a slow destination holds up no other. */
    private int shareOf(PooledLane line) {
        int others = (int) lines.stream().filter(line::sharesThreadsWith).count() - 1;
        return Math.max(1, threadsOf(line) - others);
    }

    /** Large tables leave a thread of the pool free, and one of the lane's share, so that they hold up no small one. */
    private int largeSlotsFor(PooledLane line) {
        return Math.min(
                Math.max(1, threadsOf(line) - 1)
                        - count(other -> other.batch().large() && other.line().sharesThreadsWith(line)),
                Math.max(1, shareOf(line) - 1)
                        - count(other -> other.batch().large() && other.line().equals(line)));
    }

    private int slotsFor(PooledLane line) {
        Instant nextProbe = ailing.get(line.lane());
        int share = nextProbe == null ? shareOf(line) : clock.instant().isBefore(nextProbe) ? 0 : 1;
        return Math.min(
                threadsOf(line) - count(other -> other.line().sharesThreadsWith(line)),
                share - count(other -> other.line().equals(line)));
    }

    private int threadsOf(PooledLane line) {
        return config.threadsOf(line.lane().stage(), line.pool());
    }

    private int count(Predicate<Running> chosen) {
        return (int) running.values().stream().filter(chosen).count();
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
            running.remove(job);
            orphansPossible.compareAndSet(false, !recorded);
            jobsEnded.incrementAndGet();
            wake();
        }
    }
}
