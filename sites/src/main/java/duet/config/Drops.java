package duet.config;

import java.time.Duration;
import java.util.Optional;

/**
 * How a standby follows what the primary drops or renames without a request.
 *
 * @param after how long the name must stay vacant first
 * @param keepFor how long a dropped table is kept where only superusers can read it; empty for ever
 */
public record Drops(Duration after, Optional<Duration> keepFor) {
    static Drops read(Section section) {
        return new Drops(
                section.get("after", Value.DURATION, Duration.ofHours(1)),
                section.get("keep_for", Value.PERIOD_OR_NEVER, Optional.of(Duration.ofDays(7))));
    }
}
