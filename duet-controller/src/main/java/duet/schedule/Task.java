package duet.schedule;

import static java.util.Objects.requireNonNull;

import duet.model.Folder;
import duet.model.Problem;
import duet.model.Stage;
import duet.model.TableName;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A dump to make, or a version to bring to one destination.
 *
 * @param folder the version's; null until it is dumped
 * @param bytes the rows' size, or 0 while it is unknown
 * @param due whether its back-off has passed
 * @param requester the role whose requests it serves, or empty if there are several
 */
public record Task(
        long id,
        Stage stage,
        TaskState state,
        @Nullable Folder folder,
        Set<TableName> tables,
        long bytes,
        boolean due,
        Sharing sharing,
        String requester,
        Troubles troubles) {
    /** The deaths from which on a task is a prime suspect. */
    public static final int SUSPICIOUS_DEATHS = 2;

    /** Whether it may share a transaction. */
    public enum Sharing {
        ALLOWED,
        /** One that it shared failed, or its size is unknown. */
        SOLO
    }

    /**
     * What has gone wrong so far.
     *
     * @param attempts failures that count towards giving up
     * @param deferrals setbacks in a row that do not
     * @param deaths how often a process died while it ran in this stage
     * @param lasting for how long it has had this kind of problem
     */
    public record Troubles(
            int attempts,
            int deferrals,
            int deaths,
            @Nullable Problem problem,
            Duration lasting) {

        public boolean hasHad(Problem kind, Duration forAtLeast) {
            return problem == kind && lasting.compareTo(forAtLeast) >= 0;
        }
    }

    public Folder version() {
        return requireNonNull(folder);
    }

    public boolean needsItsOwnJob() {
        return sharing == Sharing.SOLO || troubles.attempts() > 0 || troubles.deaths() > 0;
    }

    /** No two of these run at once, so that one that kills a process takes no other down to failure with it. */
    public boolean isPrimeSuspect() {
        return troubles.deaths() >= SUSPICIOUS_DEATHS;
    }
}
