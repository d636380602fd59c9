package duet.state;

import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.base.Ascii;
import duet.model.Run;
import duet.model.Stage;
import duet.schedule.Lane;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where everything stands. It is the JSON of `duet status`, and the source of the metrics.
 *
 * @param problems the oldest of the tasks that have failed or are in trouble
 * @param unprotectedTables the primary's tables of which no standby has any version; null until they are counted
 * @param skippedBytes the total of the rows that were not copied because they had not changed
 * @param runs those that are open, or not yet published
 * @param unprotectedDatabases the cluster's other databases that no installation protects; only the home database tells them
 */
public record Status(
        Leader controller,
        List<Destination> destinations,
        List<StageLoad> stages,
        List<Running> jobs,
        List<Lane> paused,
        List<Spool> spools,
        List<Trouble> problems,
        List<Notice> notices,
        long failedTables,
        @Nullable Long unprotectedTables,
        long skippedBytes,
        Assurance assurance,
        List<Run> runs,
        List<String> unprotectedDatabases) {
    /** The controller. The primary and the epoch are as it last saw them. */
    public record Leader(
            boolean running,
            @Nullable String host,
            long pid,
            @Nullable Instant heartbeatAt,
            @Nullable Instant polledAt,
            @Nullable String primary,
            long epoch,
            @Nullable Instant promotedAt) {}

    /**
     * A standby or an archive.
     *
     * @param pending the requests that it has not got
     * @param atRiskTables the tables that have changed since it got them, whether or not anybody has enqueued them
     * @param overdue those of both that are older than their lag target
     * @param lagSeconds the age of the oldest of both, or of an open run
     * @param etaSeconds the time to catch up at the pace of the last minutes, if it has had one and nothing is in the way
     * @param bytes the size of an archive, once it has been measured
     * @param holdups the few tables that are most urgent
     */
    public record Destination(
            String name,
            Kind kind,
            long pending,
            long atRiskTables,
            long overdue,
            double lagSeconds,
            @Nullable Double etaSeconds,
            @Nullable Long bytes,
            @Nullable Instant restorePointAt,
            List<Holdup> holdups) {
        /** Nothing is sent to a former primary until it rejoins. */
        public enum Kind {
            STANDBY,
            FORMER_PRIMARY,
            ARCHIVE;

            @JsonValue
            @Override
            public String toString() {
                return Ascii.toLowerCase(name()).replace('_', ' ');
            }
        }
    }

    /** Why a destination does not have a table as the primary has it. */
    public record Holdup(String table, Instant since, boolean overdue, boolean stuck, String reason) {
        /** Whether it takes more than time. */
        public boolean isTrouble() {
            return overdue || stuck;
        }
    }

    /**
     * How recent the grounds are for what is said of the destinations. Each time is null if there is none.
     *
     * @param lookedAt the last look at the primary's counters
     * @param sweptAt every quiet table has been proved unchanged since, but for the {@code unswept} ones
     * @param longUnprotected some of the tables that have been on no standby for longer than their lag target
     */
    public record Assurance(
            @Nullable Instant lookedAt,
            @Nullable Instant sweptAt,
            long unswept,
            @Nullable Instant verifiedAt,
            @Nullable Instant drilledAt,
            List<String> longUnprotected) {}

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

    /** A job, with how long the same step took when its first table last had it. */
    public record Running(
            List<String> tables,
            Stage stage,
            String destination,
            double seconds,
            @Nullable Double usualSeconds) {}

    /** One host's spool. What is free is within both its quota and its disk's floor. */
    public record Spool(String site, String host, long usedBytes, long freeBytes) {
        public double share() {
            return freeBytes == 0 ? 1 : (double) usedBytes / (usedBytes + freeBytes);
        }
    }

    /** A task with an error. */
    public record Trouble(
            List<String> tables, Stage stage, String destination, boolean failed, Instant since, String error) {}

    /** Something that belongs to no task. */
    public record Notice(Subject subject, String message, Instant since) {}
}
