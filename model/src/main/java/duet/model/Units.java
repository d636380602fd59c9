package duet.model;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;

/** Sizes, counts and durations as people read them. */
public final class Units {
    /** How many items {@link #some} shows. */
    public static final int SOME = 3;

    private static final List<String> SIZES = List.of("B", "kB", "MB", "GB", "TB", "PB");

    private Units() {}

    public static String bytes(long bytes) {
        int power = bytes < 1024 ? 0 : Math.min((63 - Long.numberOfLeadingZeros(bytes)) / 10, SIZES.size() - 1);
        return power == 0
                ? bytes + " B"
                : String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, power), SIZES.get(power));
    }

    public static String count(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    public static String count(long count, String noun) {
        return count(count) + " " + noun + (count == 1 ? "" : "s");
    }

    public static String duration(Duration duration) {
        if (duration.toSeconds() < 10) {
            return String.format(Locale.ROOT, "%.2f s", duration.toMillis() / 1000.0);
        }
        if (duration.toMinutes() < 2) {
            return duration.toSeconds() + " s";
        }
        return duration.toHours() < 2
                ? duration.toMinutes() + " min"
                : duration.toHours() + " h " + duration.toMinutesPart() + " min";
    }

    /** The first few of a list that may be long. */
    public static String some(Collection<?> items) {
        return some(items, items.size());
    }

    /** The same, of a list of which only the start is at hand. */
    public static String some(Collection<?> first, long total) {
        String shown = first.stream().limit(SOME).map(String::valueOf).collect(joining(", "));
        return total > SOME ? shown + " and " + count(total - SOME) + " more" : shown;
    }
}
