package duet.config;

import com.google.common.base.Ascii;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A time of day by which a table must have arrived, from a snapshot taken at most {@code within} before it. */
public record Deadline(LocalTime at, ZoneId zone, Set<DayOfWeek> days, Duration within) {
    private static final Value<DayOfWeek> DAY = new Value<>(
            "a day such as mon or friday",
            text -> Arrays.stream(DayOfWeek.values())
                    .filter(day -> text.length() >= 3 && day.name().startsWith(Ascii.toUpperCase(text)))
                    .findFirst());

    static Deadline read(Section section) {
        List<DayOfWeek> days = section.list("days", DAY);
        return new Deadline(
                section.require("at", Value.TIME),
                section.require("zone", Value.ZONE),
                Set.copyOf(days.isEmpty() ? List.of(DayOfWeek.values()) : days),
                section.get("within", Value.PERIOD, Duration.ofHours(12)));
    }

    /** The last time that it fell due. */
    public Instant lastBefore(Instant now) {
        return Stream.iterate(LocalDate.ofInstant(now, zone), day -> day.minusDays(1))
                .filter(day -> days.contains(day.getDayOfWeek()))
                .map(day -> day.atTime(at).atZone(zone).toInstant())
                .filter(due -> !due.isAfter(now))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public String toString() {
        return at + " " + zone;
    }
}
