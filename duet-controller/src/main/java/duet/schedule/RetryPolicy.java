package duet.schedule;

import com.google.common.collect.Comparators;
import duet.model.Problem;
import duet.model.Stage;
import duet.model.Units;
import java.time.Duration;

/** Failures back off exponentially. Waiting for a lock, a host or room is not the table's fault and uses up no attempts. */
public record RetryPolicy(int attempts, Duration firstDelay, Duration longestDelay) {
    /** An innocent table is caught in two deaths before it is kept apart, and in any number of an operator's kills. */
    private static final int LEAST_DEATHS = 6;

    public Verdict judge(Task task, Problem problem) {
        int deferrals = task.troubles().problem() == problem ? task.troubles().deferrals() : 0;
        return switch (problem) {
            case BUSY, REBUILDING ->
                new Verdict.Defer(doubled(Duration.ofMillis(100), deferrals, Duration.ofSeconds(3)));
            case UNAVAILABLE, USAGE ->
                new Verdict.Defer(doubled(Duration.ofMillis(500), deferrals, Duration.ofSeconds(10)));
            case SPOOL_FULL -> new Verdict.Defer(doubled(firstDelay, deferrals, longestDelay));
            // A dump that is held is woken by its table's next request.
            case HELD -> new Verdict.Defer(task.stage() == Stage.BACKUP ? Duration.ofDays(1) : longestDelay);
            case INCOMPLETE, WANTS_ROWS -> Verdict.Redump.IN_FULL;
            case DAMAGED ->
                switch (task.stage()) {
                    case BACKUP -> retry(task, Stage.BACKUP);
                    case RESTORE ->
                        task.troubles().attempts() == 0 ? retry(task, Stage.TRANSPORT) : Verdict.Redump.IN_FULL;
                    case TRANSPORT, ARCHIVE -> Verdict.Redump.IN_FULL;
                };
            case MISSING_PREREQUISITE, FAILED -> retry(task, task.stage());
            case CRASHED -> suspect(task);
            case REFUSED -> Verdict.GiveUp.AS_IT_IS;
        };
    }

    /** What becomes of a redump of requests that have had so many already. */
    public Verdict limit(Verdict.Redump redump, int earlier) {
        return switch (redump) {
            case IN_FULL -> earlier < attempts ? redump : Verdict.GiveUp.AFTER_REDUMPS;
            case AFRESH -> earlier == 0 ? redump : Verdict.GiveUp.AS_IT_IS;
        };
    }

    /** The sentence that follows the error. */
    public String explain(Task task, Problem problem, Verdict verdict) {
        if (verdict instanceof Verdict.Retry retry) {
            return "It will be " + (retry.from() == task.stage() ? "tried" : "sent") + " again in "
                    + Units.duration(retry.delay()) + " (attempt "
                    + (task.troubles().attempts() + 2) + " of " + attempts + ").";
        }
        if (verdict instanceof Verdict.Suspect) {
            return "It will be tried again alone (attempt " + (task.troubles().deaths() + 2) + " of " + mostDeaths()
                    + ").";
        }
        if (verdict instanceof Verdict.Redump) {
            return "It will be dumped again.";
        }
        if (verdict instanceof Verdict.GiveUp giveUp) {
            return switch (giveUp) {
                case AS_IT_IS -> "Duet has given up. See: duet history, duet retry, duet cancel";
                case AFTER_REDUMPS -> "Dumping it again has not helped.";
            };
        }
        return problem == Problem.HELD ? "To let it through, run: duet release" : "Duet keeps trying.";
    }

    /** After the first deaths it goes on at once. Later it leaves the others time between them. */
    private Verdict suspect(Task task) {
        int earlier = task.troubles().deaths();
        if (earlier + 1 >= mostDeaths()) {
            return Verdict.GiveUp.AS_IT_IS;
        }
        return new Verdict.Suspect(task.isPrimeSuspect() ? doubled(firstDelay, earlier, longestDelay) : Duration.ZERO);
    }

    private int mostDeaths() {
        return Math.max(attempts, LEAST_DEATHS);
    }

    private Verdict retry(Task task, Stage from) {
        int failed = task.troubles().attempts();
        return failed + 1 >= attempts
                ? Verdict.GiveUp.AS_IT_IS
                : new Verdict.Retry(from, doubled(firstDelay, failed, longestDelay));
    }

    public static Duration doubled(Duration first, int times, Duration most) {
        return Comparators.min(first.multipliedBy(1L << Math.min(times, 20)), most);
    }
}
