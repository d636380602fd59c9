package duet.formats.rows;

import static java.util.Objects.requireNonNullElse;

import duet.formats.Dumper;
import duet.model.Format;
import duet.model.Part;
import duet.warehouse.Session;
import duet.warehouse.change.Physical;
import duet.warehouse.dump.RowMarks;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that were added to an append-optimized table since an earlier dump. Each segment numbers the rows of
 * each of its files upwards and never changes one in place. So if as many rows lie at or below the earlier dump's highest
 * numbers as it copied, they are the same rows.
 */
final class Appends {
    /** Each file adds a comparison for every row. */
    private static final int MOST_FILES = 8;

    private Appends() {}

    /**
     * What a scan found.
     *
     * @param marks the highest row numbers now, for the next dump
     * @param base the earlier part, if all its rows are still there
     */
    record Scan(Map<Integer, List<String>> marks, @Nullable Part base) {
        /** The condition that picks the rows to dump, if not all. */
        @Nullable
        String filter() {
            return base == null ? null : RowMarks.above(marksOf(base));
        }
    }

    /** Empty for a table that is always dumped whole. */
    static Optional<Scan> scan(Session session, Dumper.Order order) {
        Physical table = order.source();
        List<Integer> files = RowMarks.files(session, table);
        if (files.isEmpty() || files.size() > MOST_FILES) {
            return Optional.empty();
        }
        Optional<Part> base = order.base()
                .filter(part -> !marksOf(part).isEmpty()
                        && marksOf(part).values().stream()
                                .allMatch(marks -> marks.size() == table.table().segments()));
        RowMarks found =
                RowMarks.scan(session, table, files, base.map(Appends::marksOf).orElse(Map.of()));
        return Optional.of(new Scan(
                found.marks(), base.filter(part -> part.rows() == found.kept()).orElse(null)));
    }

    private static Map<Integer, List<String>> marksOf(Part part) {
        return part.format() instanceof Format.CopyText text ? requireNonNullElse(text.marks(), Map.of()) : Map.of();
    }
}
