package duet.config;

import java.time.Duration;
import java.util.Optional;

/** How often the controller does things by itself. Empty means never. A budget is a percentage of the time. */
public record Schedule(
        Duration poll,
        Optional<Duration> syncSchema,
        Optional<Duration> syncAccess,
        Optional<Duration> reconcile,
        Duration coverage,
        Optional<Duration> watch,
        Optional<Duration> sweep,
        int sweepBudget,
        Optional<Duration> verify,
        int verifyBudget) {
    private static final Value<Integer> BUDGET = new Value<>(
            "a share of the time from 1% to 100%",
            text -> Value.PERCENTAGE.parser().apply(text).filter(share -> share > 0));

    static Schedule read(Section section) {
        return new Schedule(
                section.get("poll", Value.PERIOD, Duration.ofMillis(100)),
                section.get("sync_schema", Value.PERIOD_OR_NEVER, Optional.of(Duration.ofHours(1))),
                section.get("sync_access", Value.PERIOD_OR_NEVER, Optional.of(Duration.ofSeconds(20))),
                section.get("reconcile", Value.PERIOD_OR_NEVER, Optional.of(Duration.ofDays(1))),
                section.get("coverage", Value.PERIOD, Duration.ofMinutes(1)),
                section.get("watch", Value.PERIOD_OR_NEVER, Optional.of(Duration.ofSeconds(45))),
                section.get("sweep", Value.PERIOD_OR_NEVER, Optional.of(Duration.ofHours(6))),
                section.get("sweep_budget", BUDGET, 1),
                section.get("verify", Value.PERIOD_OR_NEVER, Optional.empty()),
                section.get("verify_budget", BUDGET, 10));
    }
}
