package duet.formats.rows;

import static java.util.Objects.requireNonNullElse;

import duet.model.Chunk;
import duet.model.Format;
import duet.model.Part;
import duet.warehouse.Session;
import duet.warehouse.change.Fingerprint;
import duet.warehouse.change.Physical;
import duet.warehouse.dump.RowMarks;
import java.util.Collection;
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
    /** So that a restore from the archive never needs the chunks of more dumps than this. */
    private static final int LONGEST_CHAIN = 30;
    /** In all chains of a table, so that its manifest stays small. */
    private static final int MOST_LINKS = 20_000;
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
    static Optional<Scan> scan(
            Session session, Physical table, String fingerprint, Collection<Part> earlier, int siblings) {
        List<Integer> files = RowMarks.files(session, table);
        if (files.isEmpty() || files.size() > MOST_FILES) {
            return Optional.empty();
        }
        int segments = table.table().segments();
        Optional<Part> base = earlier.stream()
                .filter(part ->
                        canContinue(part, fingerprint, segments, Math.min(LONGEST_CHAIN, MOST_LINKS / siblings)))
                .findFirst();
        RowMarks found =
                RowMarks.scan(session, table, files, base.map(Appends::marksOf).orElse(Map.of()));
        return Optional.of(new Scan(
                found.marks(), base.filter(part -> part.rows() == found.kept()).orElse(null)));
    }

    private static boolean canContinue(Part part, String fingerprint, int segments, int longestChain) {
        return !marksOf(part).isEmpty()
                && Fingerprint.parse(part.fingerprint())
                        .filter(Fingerprint.parse(fingerprint).orElseThrow()::sharesFilesWith)
                        .isPresent()
                && marksOf(part).values().stream().allMatch(marks -> marks.size() == segments)
                && part.slices().stream()
                                .flatMap(piece -> piece.files().stream())
                                .map(Chunk::folder)
                                .distinct()
                                .count()
                        < longestChain;
    }

    private static Map<Integer, List<String>> marksOf(Part part) {
        return part.format() instanceof Format.CopyText text ? requireNonNullElse(text.marks(), Map.of()) : Map.of();
    }
}
