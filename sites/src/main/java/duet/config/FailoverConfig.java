package duet.config;

import java.time.Duration;
import java.util.List;

/**
 * How a site is promoted. A hook is a program and its arguments, or empty.
 *
 * @param applyFor how long a failover goes on loading the versions that have arrived
 * @param sequenceMargin how many values of each sequence a failover skips
 */
public record FailoverConfig(
        Duration applyFor,
        int sequenceMargin,
        List<String> fenceHook,
        List<String> promotedHook,
        Duration hookTimeout) {
    static FailoverConfig read(Section section) {
        return new FailoverConfig(
                section.get("apply_for", Value.DURATION, Duration.ofMinutes(1)),
                section.get("sequence_margin", Value.number(0, Integer.MAX_VALUE), 1_000_000),
                section.list("fence_hook", Value.TEXT),
                section.list("promoted_hook", Value.TEXT),
                section.get("hook_timeout", Value.PERIOD, Duration.ofSeconds(30)));
    }

    FailoverConfig withoutHooks() {
        return new FailoverConfig(applyFor, sequenceMargin, List.of(), List.of(), hookTimeout);
    }
}
