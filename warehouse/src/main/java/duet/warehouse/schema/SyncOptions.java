package duet.warehouse.schema;

import duet.model.TableName;
import java.time.Duration;
import java.util.function.Predicate;

/**
 * How a sync goes about it.
 *
 * @param delay how long a name must stay vacant on the primary before its drop or rename is followed
 * @param takes the tables that the standby is to have
 */
public record SyncOptions(boolean dryRun, Duration delay, Occasion occasion, Predicate<TableName> takes) {
    /** Why it runs. */
    public enum Occasion {
        ROUTINE,
        /** An operator has vouched for all that the primary has dropped. */
        RELEASE,
        /** The primary's writers are stopped, so no name will be filled again. Dropped tables are the switchover's business. */
        HANDOVER,
        /** The site is yet to follow the primary, and to take over its memory of what came from the site. */
        REJOIN,
        /** A standby gets an archived schema, some of which the primary may have dropped since. */
        SEED
    }

    boolean isDue(Duration vacantFor) {
        return occasion == Occasion.RELEASE || occasion == Occasion.HANDOVER || vacantFor.compareTo(delay) >= 0;
    }
}
