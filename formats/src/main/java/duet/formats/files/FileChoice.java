package duet.formats.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import duet.formats.Dumper;
import duet.formats.Workplace;
import duet.model.Format;
import duet.model.Pages;
import duet.model.TableName;
import duet.model.files.FileMark;
import duet.model.shape.Storage;
import duet.warehouse.change.Fingerprint;
import duet.warehouse.change.Physical;
import duet.warehouse.files.FileLayouts;
import duet.warehouse.files.FileLists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sorts a dump's append-optimized parts into those that are safe and worth it to send as files, and the others. */
final class FileChoice {
    /** What a value is taken to cost as text. */
    private static final int BYTES_PER_VALUE = 8;
    /** What a segment may take for a table beside its files. */
    private static final long BYTES_OF_HELPERS = 512 << 10;
    /** Of {@code small_table}: a table's changed parts must together pay for a temporary table. */
    private static final int LEAST_SHARE = 4;
    /** Likewise, each segment's share of a part must pay for its own chunk. */
    private static final int LEAST_SHARE_OF_SLICE = 2048;
    /** An INSERT into a leaf, unlike a COPY, takes longer with each leaf of its table. So many cost as much as a chunk. */
    private static final int LEAVES_PER_SLICE = 50;
    /** Of the lists of files and deleted rows that the controller holds at once. */
    private static final long MOST_LISTED_BYTES = 8 << 20;

    private final Map<TableName, String> reasons = new HashMap<>();
    private final List<Chosen> chosen = new ArrayList<>();

    record Chosen(Dumper.Order order, FileLayouts.Fit fit, long listedBytes) {}

    FileChoice(Workplace place, List<Dumper.Order> orders) {
        List<Dumper.Order> stored = orders.stream()
                .filter(order -> order.source().appendOptimized() != null
                        && order.source().table().storage() == Storage.APPEND_OPTIMIZED)
                .toList();
        Map<TableName, Long> byRoot =
                stored.stream().collect(toMap(Dumper.Order::root, FileChoice::textBytes, Long::sum));
        for (Dumper.Order order : stored) {
            if (order.whyRows() != null) {
                reasons.put(order.name(), order.whyRows());
            } else if (isSmall(place, order, byRoot.getOrDefault(order.root(), 0L))) {
                reasons.put(order.name(), "it is small");
            }
        }
        List<Dumper.Order> large = stored.stream()
                .filter(order -> !reasons.containsKey(order.name()))
                .toList();
        Map<TableName, FileLayouts.Verdict> verdicts =
                FileLayouts.of(place.session(), Lists.transform(large, Dumper.Order::source));

        List<Dumper.Order> left = new ArrayList<>();
        for (Dumper.Order order : large) {
            if (verdicts.get(order.name()) instanceof FileLayouts.Unfit unfit) {
                reasons.put(order.name(), unfit.why());
            } else {
                left.add(order);
            }
        }
        for (List<Dumper.Order> some : Lists.partition(left, FileLists.TABLES_AT_ONCE)) {
            Streams.forEachPair(
                    some.stream(),
                    FileLists.sizes(place.session(), Lists.transform(some, Dumper.Order::source)).stream(),
                    (order, size) -> judge(order, (FileLayouts.Fit) requireNonNull(verdicts.get(order.name())), size));
        }
    }

    /** Why append-optimized parts go as rows. */
    Map<TableName, String> reasons() {
        return reasons;
    }

    /** The others, in portions whose lists of files fit in memory. */
    List<List<Chosen>> pages() {
        return Pages.of(
                chosen,
                part -> Math.max(part.listedBytes(), MOST_LISTED_BYTES / FileLists.TABLES_AT_ONCE),
                MOST_LISTED_BYTES);
    }

    private void judge(Dumper.Order order, FileLayouts.Fit fit, FileLists.Size size) {
        if (!size.known()) {
            reasons.put(order.name(), "it has files of an older version");
        } else if (size.bytes() > MOST_LISTED_BYTES) {
            reasons.put(order.name(), "it has too many files or deleted rows, which a VACUUM may cure");
        } else if ((long) order.siblings()
                        * fit.layout().labels().values().stream()
                                .mapToInt(Map::size)
                                .sum()
                > FileMark.BUDGET) {
            reasons.put(order.name(), "its enums have too many labels for so many partitions");
        } else {
            chosen.add(new Chosen(order, fit, size.bytes()));
        }
    }

    /** One that went as files before stays with them, since only its tails need to travel. */
    private static boolean isSmall(Workplace place, Dumper.Order order, long ofItsTable) {
        long least = place.smallTableBytes()
                / LEAST_SHARE_OF_SLICE
                * (place.topology().segments() + order.siblings() / LEAVES_PER_SLICE);
        return (ofItsTable < place.smallTableBytes() / LEAST_SHARE || textBytes(order) < least)
                && order.base()
                        .filter(base -> base.format() instanceof Format.SegmentFiles)
                        .isEmpty();
    }

    /** Its size on disk misses what compression saves, and its number of values the long ones. */
    private static long textBytes(Dumper.Order order) {
        Physical source = order.source();
        long values = Fingerprint.parse(order.fingerprint())
                .map(Fingerprint::counters)
                .map(counters -> counters.stored() * source.types().size())
                .orElse(0L);
        return Math.max(
                values * BYTES_PER_VALUE,
                source.bytes() - BYTES_OF_HELPERS * source.table().segments());
    }
}
