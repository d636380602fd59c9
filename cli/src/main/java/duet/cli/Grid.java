package duet.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import duet.model.Units;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Text in aligned columns. */
public final class Grid {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ssXXX").withZone(ZoneId.systemDefault());

    private static final int LINES_AT_ONCE = 500;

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

    /** Empty for no time. */
    public static String age(@Nullable Instant time) {
        return time == null
                ? ""
                : Units.duration(Comparators.max(Duration.ZERO, Duration.between(time, Instant.now())));
    }

    /** Names may hold anything, terminal escapes too. */
    public static String printable(String text) {
        return CharMatcher.javaIsoControl().replaceFrom(text, ' ');
    }

    public void add(@Nullable Object... cells) {
        rows.add(textsOf(Arrays.asList(cells)));
    }

    public void print() {
        print(List.<List<?>>of(), row -> row);
    }

    /** Prints a row for each of these too. It goes over them twice, and holds none. */
    public <T> void print(Iterable<T> more, Function<T, List<?>> cells) {
        Iterable<String> lines =
                aligned(Iterables.concat(rows, Iterables.transform(more, item -> textsOf(cells.apply(item)))));
        Iterables.partition(lines, LINES_AT_ONCE).forEach(some -> System.out.println(String.join("\n", some)));
    }

    @Override
    public String toString() {
        return String.join("\n", aligned(rows));
    }

    private static List<String> textsOf(List<?> cells) {
        return cells.stream()
                .map(cell -> cell instanceof Long count ? Units.count(count) : printable(Objects.toString(cell, "")))
                .toList();
    }

    private Iterable<String> aligned(Iterable<List<String>> all) {
        int[] widths = new int[rows.get(0).size()];
        all.forEach(row -> Arrays.setAll(
                widths, column -> Math.max(widths[column], row.get(column).length())));
        return Iterables.transform(
                all,
                row -> IntStream.range(0, widths.length)
                        .mapToObj(column -> Strings.padEnd(row.get(column), widths[column], ' '))
                        .collect(joining("  "))
                        .stripTrailing());
    }
}
