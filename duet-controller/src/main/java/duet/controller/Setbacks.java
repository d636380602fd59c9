package duet.controller;

import com.google.common.collect.Comparators;
import com.google.common.collect.Multimaps;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.JobId;
import duet.model.Problem;
import duet.model.Stage;
import duet.model.TableName;
import duet.model.Units;
import duet.schedule.Batch;
import duet.schedule.RetryPolicy;
import duet.schedule.Task;
import duet.schedule.Verdict;
import duet.sites.Roles;
import duet.state.Backlog;
import duet.state.Outcomes;
import duet.state.StateDatabase;
import duet.state.Versions;
import duet.warehouse.shape.Knots;
import duet.warehouse.site.RequestQueue;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds which of a failed job's tasks are to blame, and records what follows for each. */
final class Setbacks {

    private static final Logger LOG = LoggerFactory.getLogger(Setbacks.class);
    private static final int DEFERRALS_PER_WARNING = 20;
    private static final Set<Problem> NOBODYS_FAULT =
            EnumSet.of(Problem.UNAVAILABLE, Problem.USAGE, Problem.BUSY, Problem.SPOOL_FULL);

    private final Config config;
    private final RetryPolicy retries;
    private final Roles roles;
    private final ScheduledSyncs schedules;
    private final Outcomes outcomes;
    private final Versions versions;
    private final Backlog backlog;

    Setbacks(Config config, StateDatabase state, Roles roles, ScheduledSyncs schedules) {
        this.config = config;
        retries = new RetryPolicy(
                config.retries().attempts(),
                config.retries().firstDelay(),
                config.retries().longestDelay());
        this.roles = roles;
        this.schedules = schedules;
        outcomes = new Outcomes(state, config.retries().attempts());
        versions = new Versions(state, config.archives().names());
        backlog = new Backlog(state);
    }

    void record(JobId job, Batch batch, DuetException failure) {
        LOG.debug("{} failed", batch.lane(), failure);
        List<Task> blamed = blame(batch, failure);
        Multimaps.index(blamed, task -> {
                    Verdict verdict = judge(task, batch.lane().destination(), failure.problem());
                    return Map.entry(
                            verdict,
                            asSentence(failure.getMessage())
                                    + (failure.problem() == Problem.HELD
                                            ? "To let it through, run: duet release"
                                            : retries.explain(task, verdict)));
                })
                .asMap()
                .forEach((outcome, tasks) -> {
                    if (!(outcome.getKey() instanceof Verdict.Defer)
                            || tasks.stream()
                                    .anyMatch(task -> task.troubles().problem() != failure.problem()
                                            || task.troubles().deferrals() % DEFERRALS_PER_WARNING == 0)) {
                        LOG.warn(
                                "{}{}: {}{}",
                                batch.lane(),
                                Batch.versionsOf(tasks).isEmpty()
                                        ? ""
                                        : ", version " + Units.some(Batch.versionsOf(tasks)),
                                failure.table().isPresent() ? "" : Units.some(Batch.tablesOf(tasks)) + ": ",
                                outcome.getValue());
                    }
                    outcomes.failed(job, List.copyOf(tasks), failure.problem(), outcome.getValue(), outcome.getKey());
                });
        outcomes.release(
                job,
                batch.tasks().stream().filter(task -> !blamed.contains(task)).toList(),
                // Solo, or a table could wait for ever for a batch in which none fails.
                // Not after a lost lock: its loser backs off, and leaves the batch.
                blamed.isEmpty() || failure.problem() != Problem.BUSY);
        if (failure.problem() == Problem.MISSING_PREREQUISITE && batch.lane().stage() == Stage.RESTORE) {
            schedules.syncSchemaSoon(batch.lane().destination());
            blamed.stream().filter(task -> task.troubles().attempts() == 1).forEach(this::enqueueWithItsKnot);
        }
        if (failure.problem() == Problem.SPOOL_FULL && batch.lane().stage() == Stage.BACKUP) {
            backlog.evictSlowest()
                    .ifPresent(destination ->
                            LOG.warn("the spool is full: evicted the versions that wait for {}", destination));
        }
    }

    private void enqueueWithItsKnot(Task task) {
        try {
            roles.primary().sessions().run(session -> {
                Set<TableName> knot = Knots.around(session, task.tables());
                if (knot.size() > task.tables().size()) {
                    RequestQueue.add(session, List.of(List.copyOf(knot)), RequestQueue.UNATTENDED, 0, false);
                }
            });
        } catch (DuetException e) {
            LOG.debug("could not look for what {} needs", Units.some(task.tables()), e);
        }
    }

    /** Empty if it takes separate jobs to find out. */
    private static List<Task> blame(Batch batch, DuetException failure) {
        List<Task> named = batch.tasks().stream()
                .filter(task -> failure.table().filter(task.tables()::contains).isPresent())
                .toList();
        if (!named.isEmpty() && failure.problem() != Problem.UNAVAILABLE) {
            return named;
        }
        return batch.units().size() == 1 || NOBODYS_FAULT.contains(failure.problem()) ? batch.tasks() : List.of();
    }

    private Verdict judge(Task task, String destination, Problem problem) {
        boolean readsSourceSpool = task.stage() == Stage.TRANSPORT || task.stage() == Stage.ARCHIVE;
        if (readsSourceSpool
                && problem == Problem.UNAVAILABLE
                && task.troubles().hasHad(problem, config.timeouts().hostGrace())
                && lostItsHost(task)) {
            return new Verdict.Redump();
        }
        if (problem == Problem.SPOOL_FULL
                && task.troubles().hasHad(problem, config.timeouts().job())) {
            return new Verdict.GiveUp();
        }
        Verdict verdict = retries.judge(task, problem);
        if (problem != Problem.MISSING_PREREQUISITE
                || task.stage() != Stage.RESTORE
                || !(verdict instanceof Verdict.GiveUp)) {
            return verdict;
        }
        // The sync that may bring what a load lacks can take longer than all its attempts.
        return task.troubles().hasHad(problem, schedules.sinceLastSync(destination))
                ? new Verdict.LastTry()
                : new Verdict.Defer(Comparators.min(config.retries().longestDelay(), Duration.ofSeconds(10)));
    }

    /** While the host is part of the cluster, a new dump would need it just as much. */
    private boolean lostItsHost(Task task) {
        try {
            Set<String> acting = roles.primary().topology().hosts();
            return versions.of(List.of(task)).stream()
                    .anyMatch(version -> version.slices()
                            .anyMatch(slice -> !acting.contains(slice.host())
                                    && !version.freshChunks(slice).isEmpty()));
        } catch (DuetException e) {
            return false;
        }
    }

    /** A message that ends in a command to copy gets no full stop. */
    private static String asSentence(String message) {
        return message.strip() + (message.strip().endsWith(".") ? " " : message.endsWith("'") ? "   " : ". ");
    }
}
