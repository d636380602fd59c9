package duet.state;

import duet.schedule.Stage;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where everything stands. It is the JSON of `duet status`, and the source of the metrics.
 *
 * @param problems the oldest of the tasks that have failed or are in trouble
 */
public record Status(
        Leader controller,
        List<Destination> destinations,
        List<StageLoad> stages,
        List<Trouble> problems,
        List<Notice> notices) {
    /** With a site's name, the subject of the notice about a former primary that has not rejoined. */
    public static final String FORMER_PRIMARY = "former primary ";

    /** The controller. The primary and the epoch are as it last saw them. */
    public record Leader(
            boolean running,
            @Nullable String host,
            long pid,
            @Nullable Instant heartbeatAt,
            @Nullable Instant polledAt,
            @Nullable String primary,
            long epoch) {}

    /**
     * A standby or an archive.
     *
     * @param pending the requests that it has not got
     * @param lagSeconds the age of the oldest of them
     * @param bytes the size of an archive, once it has been measured
     */
    public record Destination(
            String name,
            String kind,
            long pending,
            double lagSeconds,
            @Nullable Long bytes) {}

    /**
     * One stage. The means are over its last ten objects.
     *
     * @param retrying the waiting and running objects that have had an error
     */
    public record StageLoad(
            Stage stage,
            long waiting,
            long running,
            long retrying,
            long failed,
            long done,
            long doneBytes,
            long busyThreads,
            double oldestWaitSeconds,
            double meanWaitSeconds,
            double meanDurationSeconds) {}

    /** A task with an error. */
    public record Trouble(
            List<String> tables, Stage stage, String destination, boolean failed, Instant since, String error) {}

    /** Something that belongs to no task. */
    public record Notice(String subject, String message, Instant since) {}
}
