package duet.controller;

import com.google.common.collect.Multimaps;
import duet.model.DuetException;
import duet.model.JobId;
import duet.model.Problem;
import duet.model.Stage;
import duet.model.Units;
import duet.schedule.Batch;
import duet.schedule.Lane;
import duet.schedule.RetryPolicy;
import duet.schedule.Setback;
import duet.schedule.Task;
import duet.schedule.Verdict;
import duet.state.Backlog;
import duet.state.Deaths;
import duet.state.Outcomes;
import duet.state.StateDatabase;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds which of a failed job's tasks are to blame, and records what follows for each. */
final class Setbacks {
    private static final Logger LOG = LoggerFactory.getLogger(Setbacks.class);
    private static final int DEFERRALS_PER_WARNING = 20;
    private static final Set<Problem> SHARED_BY_ALL =
            EnumSet.of(Problem.UNAVAILABLE, Problem.USAGE, Problem.BUSY, Problem.SPOOL_FULL, Problem.CRASHED);

    private final RetryPolicy retries;
    private final Remedies remedies;
    private final Outcomes outcomes;
    private final Backlog backlog;
    private final Deaths deaths;

    /** The part that needs the sites. */
    interface Remedies {
        /** Returns the policy's verdict, or a better one. */
        Verdict reconsider(Task task, String destination, Problem problem, Verdict verdict);

        /** These loads found a role, a type or the like missing. */
        void supplyPrerequisites(String standby, List<Task> loads);
    }

    Setbacks(StateDatabase state, RetryPolicy retries, Remedies remedies) {
        this.retries = retries;
        this.remedies = remedies;
        outcomes = new Outcomes(state);
        backlog = new Backlog(state);
        deaths = new Deaths(state);
    }

    /** If the last controller died, any of its jobs may have been the cause. */
    void recordLastControllersDeath() {
        deaths.settle(death -> death.jobs()
                .forEach((job, batch) -> record(
                        job,
                        batch,
                        Problem.CRASHED.error("the controller on " + death.controller() + ", died while this ran"))));
    }

    /** Throws only if the state database is away, or takes no change of a task at all. */
    void record(JobId job, Batch batch, DuetException failure) {
        LOG.debug("{} failed", batch.lane(), failure);
        try {
            judgeAndRecord(job, batch, failure);
        } catch (RuntimeException e) {
            DuetException refusal = DuetException.from(e);
            if (refusal.problem() == Problem.UNAVAILABLE) {
                throw refusal;
            }
            // Released at no cost, these would run and fail to be recorded for ever.
            for (Task task : batch.tasks()) {
                Setback setback = setback(
                        task,
                        Problem.FAILED,
                        retries.judge(task, Problem.FAILED),
                        "could not record the end of its job: " + refusal.getMessage());
                warn(batch, List.of(task), refusal, setback);
                outcomes.failedUnrecorded(job, task, setback);
            }
        }
    }

    private void judgeAndRecord(JobId job, Batch batch, DuetException failure) {
        Problem problem = failure.problem();
        Lane lane = batch.lane();
        List<Task> blamed = blame(batch, failure);
        Multimaps.index(blamed, task -> setback(task, problem, judge(task, lane, problem), failure.getMessage()))
                .asMap()
                .forEach((setback, tasks) -> {
                    warn(batch, tasks, failure, setback);
                    outcomes.failed(job, List.copyOf(tasks), setback);
                });
        outcomes.release(
                job,
                batch.tasks().stream().filter(task -> !blamed.contains(task)).toList(),
                // Solo, or a table could wait for ever for a batch in which none fails.
                // Not after a lost lock: its loser backs off, and leaves the batch.
                blamed.isEmpty() || problem != Problem.BUSY ? Task.Sharing.SOLO : Task.Sharing.ALLOWED);
        if (problem == Problem.MISSING_PREREQUISITE && lane.stage() == Stage.RESTORE) {
            remedies.supplyPrerequisites(lane.destination(), blamed);
        }
        if (problem == Problem.SPOOL_FULL && lane.stage() == Stage.BACKUP) {
            backlog.evictSlowest()
                    .ifPresent(destination ->
                            LOG.warn("the spool is full: evicted the versions that wait for {}", destination));
        }
    }

    /** Empty if it takes separate jobs to find out. */
    private static List<Task> blame(Batch batch, DuetException failure) {
        List<Task> named = batch.tasks().stream()
                .filter(task -> failure.table().filter(task.tables()::contains).isPresent())
                .toList();
        if (!named.isEmpty() && failure.problem() != Problem.UNAVAILABLE && failure.problem() != Problem.CRASHED) {
            return named;
        }
        return batch.units().size() == 1 || SHARED_BY_ALL.contains(failure.problem()) ? batch.tasks() : List.of();
    }

    private Verdict judge(Task task, Lane lane, Problem problem) {
        Verdict verdict = remedies.reconsider(task, lane.destination(), problem, retries.judge(task, problem));
        return verdict instanceof Verdict.Redump redump ? retries.limit(redump, outcomes.redumpsOf(task)) : verdict;
    }

    /** The dashes suit a cause that ends in a full stop, in none, or in a command to copy. */
    private Setback setback(Task task, Problem problem, Verdict verdict, String cause) {
        return new Setback(problem, verdict, cause.strip() + " -- " + retries.explain(task, problem, verdict));
    }

    private static void warn(Batch batch, Collection<Task> tasks, DuetException failure, Setback setback) {
        if (!(setback.verdict() instanceof Verdict.Defer)
                || tasks.stream()
                        .anyMatch(task -> task.troubles().problem() != setback.problem()
                                || task.troubles().deferrals() % DEFERRALS_PER_WARNING == 0)) {
            LOG.warn(
                    "{}{}: {}{}",
                    batch.lane(),
                    Batch.versionsOf(tasks).isEmpty() ? "" : ", version " + Units.some(Batch.versionsOf(tasks)),
                    failure.table().isPresent() ? "" : Units.some(Batch.tablesOf(tasks)) + ": ",
                    setback.error());
        }
    }
}
