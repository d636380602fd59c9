package duet.model;

import static java.util.Comparator.comparingLong;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.base.Ascii;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Orders the dumps of a table: first by the epoch of their source, then by a sequence in it. */
public record VersionId(long epoch, long sequence) implements Comparable<VersionId> {
    private static final Pattern SPELLING = Pattern.compile("(\\d{1,18})\\.(\\d{1,18})");
    private static final Comparator<VersionId> ORDER =
            comparingLong(VersionId::epoch).thenComparingLong(VersionId::sequence);

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static VersionId parse(String spelling) {
        Matcher numbers = SPELLING.matcher(spelling);
        if (!numbers.matches()) {
            throw Problem.DAMAGED.error(
                    "'" + Ascii.truncate(spelling, 60, "...") + "' is not a version such as 1.4711");
        }
        return new VersionId(Long.parseLong(numbers.group(1)), Long.parseLong(numbers.group(2)));
    }

    public boolean isAfter(VersionId other) {
        return compareTo(other) > 0;
    }

    @Override
    public int compareTo(VersionId other) {
        return ORDER.compare(this, other);
    }

    @JsonValue
    @Override
    public String toString() {
        return epoch + "." + sequence;
    }
}
