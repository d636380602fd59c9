package duet.config;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import duet.model.Shipping;
import duet.model.Units;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A kind of value: how to read one, and how to describe it when that fails. */
public record Value<T>(String expected, Function<String, Optional<T>> parser) {
    static final Value<String> TEXT = matching("some text", "[^\\p{Cntrl}]+");
    static final Value<String> NAME =
            matching("a name of up to 40 letters, digits, _ and -", "[A-Za-z0-9][\\w-]{0,39}");
    static final Value<String> HOST = matching("a host name or address", "[\\w.:%-]+");
    // The server would replace <SEGID> and the like inside a COPY's command.
    static final Value<String> REMOTE_PATH = matching("an absolute path without < or >", "/[^\\p{Cntrl}<>]+");
    static final Value<Integer> PORT = number(1, 65_535);
    static final Value<Boolean> FLAG = new Value<>(
            "true or false",
            text -> Optional.ofNullable(
                    Map.of("true", true, "yes", true, "on", true, "false", false, "no", false, "off", false)
                            .get(Ascii.toLowerCase(text))));
    static final Value<Long> SIZE = withUnit(
            "a size such as 512MB or 2TB",
            Map.of("b", 1L, "kb", 1L << 10, "mb", 1L << 20, "gb", 1L << 30, "tb", 1L << 40));
    static final Value<Long> BANDWIDTH = new Value<>(
            "bytes a second, such as 100MB/s, and at least 100kB/s",
            text -> SIZE.parser.apply(text.replaceFirst("(?i) ?/s$", "")).filter(rate -> rate >= 100 << 10));
    public static final Value<Duration> DURATION = withUnit(
                    "a duration such as 500ms, 30s, 5m, 2h or 7d",
                    Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L))
            .then(millis -> Optional.of(Duration.ofMillis(millis)).filter(duration -> duration.toDays() <= 36_500));
    static final Value<Integer> PERCENTAGE = matching("a share from 0% to 100%", "(100|\\d{1,2}) ?%")
            .then(text -> Optional.of(Integer.valueOf(text.replaceAll("\\D", ""))));
    static final Value<LocalTime> TIME = matching("a time of day such as 08:00", "([01]?\\d|2[0-3]):[0-5]\\d")
            .then(text -> Optional.of(LocalTime.parse(Strings.padStart(text, 5, '0'))));
    static final Value<ZoneId> ZONE = new Value<>(
            "a time zone such as Europe/London or UTC",
            text -> oneOf(ZoneId.getAvailableZoneIds()).parser.apply(text).map(ZoneId::of));
    static final Value<Shipping> FORMAT =
            oneOf(List.of("auto", "rows")).then(text -> Optional.of(Shipping.valueOf(Ascii.toUpperCase(text))));

    static final Value<Duration> PERIOD = atLeast(Duration.ofMillis(10));
    static final Value<Optional<Duration>> PERIOD_OR_NEVER = PERIOD.orNever();

    /** Empty for never. */
    Value<Optional<T>> orNever() {
        return new Value<>(
                expected + ", or never",
                text -> Ascii.equalsIgnoreCase(text, "never")
                        ? Optional.of(Optional.empty())
                        : Optional.of(parser.apply(text)).filter(Optional::isPresent));
    }

    static Value<Duration> atLeast(Duration least) {
        return new Value<>(
                DURATION.expected + ", of at least " + Units.duration(least),
                text -> DURATION.parser.apply(text).filter(duration -> duration.compareTo(least) >= 0));
    }

    static Value<Integer> number(int least, int most) {
        return new Value<>(
                "a whole number from " + least + " to " + most,
                text -> Optional.ofNullable(Ints.tryParse(text)).filter(number -> number >= least && number <= most));
    }

    static Value<String> oneOf(Collection<String> choices) {
        return new Value<>(
                "one of " + String.join(", ", choices),
                text -> choices.stream()
                        .filter(choice -> Ascii.equalsIgnoreCase(choice, text))
                        .findFirst());
    }

    static Value<String> matching(String expected, String pattern) {
        return new Value<>(
                expected,
                text -> Optional.of(text).filter(Pattern.compile(pattern).asMatchPredicate()));
    }

    private <U> Value<U> then(Function<T, Optional<U>> next) {
        return new Value<>(expected, text -> parser.apply(text).flatMap(next));
    }

    private static Value<Long> withUnit(String expected, Map<String, Long> units) {
        Pattern spelling = Pattern.compile("(\\d{1,12}(?:\\.\\d{1,6})?) ?([a-z]+)");
        return new Value<>(expected, text -> {
            Matcher parts = spelling.matcher(Ascii.toLowerCase(text));
            return parts.matches()
                    ? Optional.ofNullable(units.get(parts.group(2)))
                            .map(unit -> (long) (Double.parseDouble(parts.group(1)) * unit))
                    : Optional.of(0L).filter(zero -> text.equals("0"));
        });
    }
}
