package duet.model;

import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One enqueue.
 *
 * @param tables as they were spelled in the queue
 * @param run the ETL run that it came from, if it named one
 */
public record Request(
        UUID id,
        List<String> tables,
        boolean drop,
        @Nullable String run,
        String requestedBy,
        Instant enqueuedAt,
        int priority,
        boolean full) {
    public static final int MOST_TABLES = 1000;
    /** The priority of seeding and repairs, which give way to ETL's own requests. */
    public static final int LOW_PRIORITY = -10;
}
