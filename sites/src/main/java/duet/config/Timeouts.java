package duet.config;

import java.time.Duration;
import java.util.Optional;

/**
 * The bounds on Duet's waits.
 *
 * @param job one attempt at one stage
 * @param silence an agent, the controller or a link that sends nothing
 * @param rebuild a table that is empty because ETL is refilling it
 * @param hostGrace a host that holds chunks and has left the cluster
 * @param readerGrace a standby's session that keeps a table from loading; empty if it is never ended
 */
public record Timeouts(
        Duration job, Duration silence, Duration rebuild, Duration hostGrace, Optional<Duration> readerGrace) {
    static Timeouts read(Section section) {
        return new Timeouts(
                section.get("job", Value.atLeast(Duration.ofSeconds(1)), Duration.ofHours(12)),
                section.get("silence", Value.atLeast(Duration.ofSeconds(3)), Duration.ofSeconds(20)),
                section.get("rebuild", Value.DURATION, Duration.ofMinutes(5)),
                section.get("host_grace", Value.DURATION, Duration.ofMinutes(10)),
                section.get("reader_grace", Value.PERIOD_OR_NEVER, Optional.empty()));
    }
}
