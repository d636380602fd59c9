package duet.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import duet.model.Units;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Text in aligned columns. */
public final class Grid {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ssXXX").withZone(ZoneId.systemDefault());

    private final List<List<String>> rows = new ArrayList<>();

    public Grid(String... headings) {
        rows.add(List.of(headings));
    }

    public static String time(Instant instant) {
        return TIME.format(instant);
    }

    public static String seconds(double seconds) {
        return Units.duration(Duration.ofMillis((long) (seconds * 1000)));
    }

    /** Names may hold anything, terminal escapes too. */
    public static String printable(String text) {
        return CharMatcher.javaIsoControl().replaceFrom(text, ' ');
    }

    public void add(@Nullable Object... cells) {
        rows.add(Arrays.stream(cells)
                .map(cell -> cell instanceof Long count ? Units.count(count) : printable(Objects.toString(cell, "")))
                .toList());
    }

    public void print() {
        System.out.println(this);
    }

    @Override
    public String toString() {
        int[] widths = IntStream.range(0, rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElse(0))
                .toArray();
        return rows.stream()
                .map(row -> IntStream.range(0, widths.length)
                        .mapToObj(column -> Strings.padEnd(row.get(column), widths[column], ' '))
                        .collect(joining("  "))
                        .stripTrailing())
                .collect(joining("\n"));
    }
}
