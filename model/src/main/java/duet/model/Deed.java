package duet.model;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One run of a command that changes something.
 *
 * @param operator the user of the operating system
 * @param result null while it runs, and for ever if it was killed
 */
public record Deed(
        UUID id,
        Instant startedAt,
        String operator,
        String host,
        String command,
        @Nullable String result) {
    public Deed ended(String how) {
        return new Deed(id, startedAt, operator, host, command, how);
    }

    public String outcome() {
        return requireNonNullElse(result, "running, or killed");
    }
}
