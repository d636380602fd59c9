package duet.config;

import java.time.Duration;

/** How often a failing task is tried, and how long it waits in between. */
public record Retries(int attempts, Duration firstDelay, Duration longestDelay) {
    static Retries read(Section section) {
        return new Retries(
                section.get("attempts", Value.number(1, 1000), 8),
                section.get("first_delay", Value.PERIOD, Duration.ofSeconds(1)),
                section.get("longest_delay", Value.PERIOD, Duration.ofMinutes(5)));
    }
}
