package duet.archive.host.scratch;

import java.util.Comparator;
import java.util.HexFormat;
import java.util.function.Function;

/** How values are written as text. They are sorted, and told apart, by that text. */
public record Coding<T>(Function<T, String> write, Function<String, T> read, Comparator<String> order) {
    public static final Coding<String> TEXT = of(text -> text, text -> text);

    /** The length of a {@link #number}. */
    public static final int DIGITS = 16;

    public static <T> Coding<T> of(Function<T, String> write, Function<String, T> read) {
        return new Coding<>(write, read, Comparator.naturalOrder());
    }

    /** Sorts as the number does. */
    public static String number(long value) {
        return HexFormat.of().toHexDigits(value ^ Long.MIN_VALUE);
    }

    public static long numberAt(String text, int start) {
        return HexFormat.fromHexDigitsToLong(text, start, start + DIGITS) ^ Long.MIN_VALUE;
    }

    public Coding<T> reversed() {
        return new Coding<>(write, read, order.reversed());
    }
}
