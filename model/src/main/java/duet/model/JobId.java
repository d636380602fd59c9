package duet.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.base.Ascii;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Names one attempt at some work. It becomes part of paths, so it holds nothing but hex digits. */
public record JobId(@JsonValue String value) {
    private static final Pattern SPELLING = Pattern.compile("[0-9a-f]{16}");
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

    @Override
    public String toString() {
        return value;
    }
}
