package duet.schedule;

import com.google.common.collect.Comparators;
import duet.model.Problem;
import duet.model.Stage;
import duet.model.Units;
import java.time.Duration;

/** Failures back off exponentially. Waiting for a lock, a host or room is not the table's fault and uses up no attempts. */
public record RetryPolicy(int attempts, Duration firstDelay, Duration longestDelay) {
    public static final String GIVEN_UP = "Duet has given up. See: duet history, duet retry, duet cancel";
    public static final String WILL_REDUMP = "It will be dumped again.";

    public Verdict judge(Task task, Problem problem) {
        int deferrals = task.troubles().problem() == problem ? task.troubles().deferrals() : 0;
        return switch (problem) {
            case BUSY, REBUILDING ->
                new Verdict.Defer(doubled(Duration.ofMillis(100), deferrals, Duration.ofSeconds(3)));
            case UNAVAILABLE, USAGE ->
                new Verdict.Defer(doubled(Duration.ofMillis(500), deferrals, Duration.ofSeconds(10)));
            case SPOOL_FULL -> new Verdict.Defer(doubled(firstDelay, deferrals, longestDelay));
            case HELD -> new Verdict.Defer(longestDelay);
            case INCOMPLETE -> new Verdict.Redump();
            case DAMAGED ->
                switch (task.stage()) {
                    case BACKUP -> retry(task, Stage.BACKUP);
                    case RESTORE ->
                        task.troubles().attempts() == 0 ? retry(task, Stage.TRANSPORT) : new Verdict.Redump();
                    case TRANSPORT, ARCHIVE -> new Verdict.Redump();
                };
            case MISSING_PREREQUISITE, FAILED -> retry(task, task.stage());
            case REFUSED -> new Verdict.GiveUp();
        };
    }

    /** The sentence that follows the error. */
    public String explain(Task task, Verdict verdict) {
        if (verdict instanceof Verdict.Retry retry) {
            return "It will be " + (retry.from() == task.stage() ? "tried" : "sent") + " again in "
                    + Units.duration(retry.delay()) + " (attempt "
                    + (task.troubles().attempts() + 2) + " of " + attempts + ").";
        }
        if (verdict instanceof Verdict.Redump) {
            return WILL_REDUMP;
        }
        return verdict instanceof Verdict.GiveUp || verdict instanceof Verdict.LastTry
                ? GIVEN_UP
                : "Duet keeps trying.";
    }

    private Verdict retry(Task task, Stage from) {
        int failed = task.troubles().attempts();
        return failed + 1 >= attempts
                ? new Verdict.GiveUp()
                : new Verdict.Retry(from, doubled(firstDelay, failed, longestDelay));
    }

    private static Duration doubled(Duration first, int times, Duration most) {
        return Comparators.min(first.multipliedBy(1L << Math.min(times, 20)), most);
    }
}
