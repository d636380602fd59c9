package duet.archive.host;

import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import duet.archive.host.scratch.Scratch;
import duet.archive.host.scratch.Sorted;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.VersionId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RetentionTest {
    private static final Instant NOW = Instant.parse("2027-03-17T12:00:00Z");
    private static final Retention WEEK = new Retention(Duration.ofDays(7), 10, 3, 3, Duration.ZERO);

    @Test
    void theLastVersionBeforeTheWindowStaysAndSoDoADroppedTablesLastRows() {
        List<IndexEntry> all = List.of(
                entry("a", 30, false),
                entry("a", 9, false),
                entry("a", 2, false),
                entry("b", 60, false),
                entry("b", 50, false),
                entry("b", 40, true));
        assertThat(kept(WEEK, all))
                .extracting(folder -> folder.version().sequence())
                .containsExactlyInAnyOrder(9L, 2L, 50L, 40L);
        assertThat(kept(Retention.FOR_EVER, all)).hasSameSizeAs(all);
    }

    @Test
    void theLastPointOfEachDayWeekAndMonthStays() {
        NavigableSet<Instant> daily =
                IntStream.range(0, 100).mapToObj(RetentionTest::daysAgo).collect(toCollection(TreeSet::new));
        // Ten days, then Sunday the 7th, and the ends of February and January.
        assertThat(WEEK.points(daily, NOW))
                .extracting(time -> Duration.between(time, NOW).toDays())
                .containsExactlyInAnyOrder(0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L, 10L, 17L, 45L);
    }

    private static List<Folder> kept(Retention retention, List<IndexEntry> entries) {
        try (Scratch scratch = new Scratch()) {
            Sorted<IndexEntry> histories = scratch.sorted(Orders.HISTORIES);
            entries.forEach(histories::add);
            List<Folder> kept = new ArrayList<>();
            retention.versions(histories, NOW, kept::add);
            return kept;
        }
    }

    private static IndexEntry entry(String table, int days, boolean dropped) {
        return new IndexEntry(table, daysAgo(days), new Folder(new VersionId(1, days), JobId.random()), dropped);
    }

    private static Instant daysAgo(int days) {
        return NOW.minus(Duration.ofDays(days));
    }
}
