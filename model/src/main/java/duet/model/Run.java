package duet.model;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An ETL run that was opened by name. Standbys publish its requests together.
 *
 * @param closedAt null while it is open
 */
public record Run(
        UUID id,
        String name,
        String openedBy,
        Instant openedAt,
        @Nullable Instant closedAt) {
    public boolean wasOpenAt(Instant time) {
        return !time.isBefore(openedAt) && (closedAt == null || !time.isAfter(closedAt));
    }

    @Override
    public String toString() {
        return "run '" + name + "'";
    }
}
