package duet.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.base.Ascii;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Names one attempt at some work. It becomes part of paths, so it holds nothing but hex digits. */
public record JobId(@JsonValue String value) {
    private static final Pattern SPELLING = Pattern.compile("[0-9a-f]{16}");
    private static final String KEPT = "ffff";
    private static final Duration LONGEST_KEPT = Duration.ofDays(30);
    private static final SecureRandom RANDOM = new SecureRandom();

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public JobId {
        if (!SPELLING.matcher(value).matches()) {
            throw Problem.DAMAGED.error("'" + Ascii.truncate(value, 60, "...") + "' is not a job id");
        }
    }

    public static JobId random() {
        return new JobId(HexFormat.of().toHexDigits(RANDOM.nextLong()));
    }

    /** One whose files the spools keep until a time, though no controller knows of it. */
    public static JobId keptUntil(Instant time) {
        return new JobId(KEPT + random().value.substring(0, 3) + HexFormat.of().toHexDigits(time.getEpochSecond(), 9));
    }

    public boolean isKeptAt(Instant time) {
        long left = HexFormat.fromHexDigitsToLong(value, 7, 16) - time.getEpochSecond();
        return value.startsWith(KEPT) && left > 0 && left < LONGEST_KEPT.toSeconds();
    }

    @Override
    public String toString() {
        return value;
    }
}
