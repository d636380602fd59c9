package duet.archive.host;

import static java.util.Objects.requireNonNullElse;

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
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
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

    /**
     * Keeps of each table the versions in force, and its last rows even if it has been dropped since.
     *
     * @param entries in the order of {@link Orders#HISTORIES}
     */
    void versions(Iterable<IndexEntry> entries, Instant now, Consumer<Folder> keep) {
        Instant start = start(now);
        String table = "";
        Instant lastBefore = null;
        boolean hasRows = false;
        for (IndexEntry entry : entries) {
            if (!entry.table().equals(table)) {
                table = entry.table();
                lastBefore = null;
                hasRows = false;
            }
            if (lastBefore == null && !entry.snapshotAt().isAfter(start)) {
                lastBefore = entry.snapshotAt();
            }
            if (lastBefore == null || lastBefore.equals(entry.snapshotAt()) || !(hasRows || entry.dropped())) {
                keep.accept(entry.version());
            }
            hasRows |= !entry.dropped();
        }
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
