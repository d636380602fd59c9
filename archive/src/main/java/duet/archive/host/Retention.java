package duet.archive.host;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Multimaps;
import duet.model.Folder;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an archive keeps.
 *
 * @param window how far back any time can be restored, or null to keep everything
 * @param daily of how many days the last restore point is kept; likewise of weeks and months, all in UTC
 * @param grace how long a chunk must have been unused before it is deleted
 */
public record Retention(@Nullable Duration window, int daily, int weekly, int monthly, Duration grace) {
    public static final Retention FOR_EVER = new Retention(null, 0, 0, 0, Duration.ofDays(2));

    Instant start(Instant now) {
        return window == null ? Instant.MIN : now.minus(window);
    }

    /** Those in the window, and the last one before it, which is what the window's start looked like. */
    Set<Instant> inForce(NavigableSet<Instant> times, Instant now) {
        return new HashSet<>(times.tailSet(requireNonNullElse(times.floor(start(now)), Instant.MIN)));
    }

    Set<Instant> points(NavigableSet<Instant> times, Instant now) {
        Set<Instant> kept = new HashSet<>(times.tailSet(start(now)));
        kept.addAll(lastOfEach(times, Math.max(1, daily), day -> day));
        kept.addAll(lastOfEach(times, weekly, day -> day.with(DayOfWeek.MONDAY)));
        kept.addAll(lastOfEach(times, monthly, day -> day.withDayOfMonth(1)));
        return kept;
    }

    /** Of each table: the versions in force, and its last rows even if it has been dropped since. */
    Set<Folder> versions(Collection<IndexEntry> entries, Instant now) {
        Set<Folder> kept = new HashSet<>();
        for (Collection<IndexEntry> history :
                Multimaps.index(entries, IndexEntry::table).asMap().values()) {
            Set<Instant> times =
                    inForce(history.stream().map(IndexEntry::snapshotAt).collect(toCollection(TreeSet::new)), now);
            Stream.concat(
                            history.stream().filter(entry -> times.contains(entry.snapshotAt())),
                            history.stream().filter(entry -> !entry.dropped()).max(IndexEntry.OLDEST_FIRST).stream())
                    .forEach(entry -> kept.add(entry.version()));
        }
        return kept;
    }

    /** Periods without a point do not count, so a long outage expires nothing. */
    private static Collection<Instant> lastOfEach(
            NavigableSet<Instant> times, int periods, UnaryOperator<LocalDate> firstDay) {
        Map<LocalDate, Instant> last = new LinkedHashMap<>();
        times.descendingSet()
                .forEach(time -> last.putIfAbsent(firstDay.apply(LocalDate.ofInstant(time, ZoneOffset.UTC)), time));
        return last.values().stream().limit(periods).toList();
    }
}
