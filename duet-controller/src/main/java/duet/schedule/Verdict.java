package duet.schedule;

import duet.model.Stage;
import java.time.Duration;

/** What follows a task's failure. */
public sealed interface Verdict {
    /** Wait and try again, at this stage, without using up an attempt. */
    record Defer(Duration delay) implements Verdict {}

    /** Use up an attempt, and try again from a stage. */
    record Retry(Stage from, Duration delay) implements Verdict {}

    /** A process died under it. Use up an attempt, and try again alone. */
    record Suspect(Duration delay) implements Verdict {}

    /** Dump the tables again. */
    enum Redump implements Verdict {
        /** The version is of no use to this destination. */
        IN_FULL,
        /** As a new request would, for instance because the version may be older than a type that it needs. */
        AFRESH
    }

    /** Stop until an operator, or a new request, says otherwise. */
    enum GiveUp implements Verdict {
        AS_IT_IS,
        AFTER_REDUMPS
    }
}
