package duet.config;

import java.time.Duration;
import java.util.Optional;

/** How often the controller does things by itself. Empty means never. */
public record Schedule(
        Duration poll,
        Optional<Duration> syncSchema,
        Optional<Duration> syncAccess,
        Optional<Duration> reconcile,
        Duration coverage) {
    static Schedule read(Section section) {
        return new Schedule(
                section.get("poll", Value.PERIOD, Duration.ofMillis(100)),
                section.get("sync_schema", Value.PERIOD_OR_NEVER, Optional.of(Duration.ofHours(1))),
                section.get("sync_access", Value.PERIOD_OR_NEVER, Optional.of(Duration.ofSeconds(20))),
                section.get("reconcile", Value.PERIOD_OR_NEVER, Optional.of(Duration.ofDays(1))),
                section.get("coverage", Value.PERIOD, Duration.ofMinutes(1)));
    }
}
