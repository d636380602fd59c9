package duet.schedule;

import duet.model.Stage;
import java.time.Duration;

/** What follows a task's failure. */
public sealed interface Verdict {
    /** Wait and try again, at this stage, without using up an attempt. */
    record Defer(Duration delay) implements Verdict {}

    /** Use up an attempt, and try again from a stage. */
    record Retry(Stage from, Duration delay) implements Verdict {}

    /** The version is of no use to this destination: dump the tables again. */
    record Redump() implements Verdict {}

    /** Dump the tables again if that has not been tried, since the version may be older than a type that it needs. Else give up. */
    record LastTry() implements Verdict {}

    /** Stop until an operator, or a new request, says otherwise. */
    record GiveUp() implements Verdict {}
}
