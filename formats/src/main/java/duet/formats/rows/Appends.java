package duet.formats.rows;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import duet.model.Chunk;
import duet.model.Format;
import duet.model.Part;
import duet.model.Sql;
import duet.warehouse.Dialect;
import duet.warehouse.Session;
import duet.warehouse.change.Fingerprint;
import duet.warehouse.change.Physical;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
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

    private static final int BLOCK_BITS_PER_FILE = 25;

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
            return base == null ? null : "not (" + atOrBelow(marksOf(base)) + ")";
        }
    }

    /** Empty for a table that is always dumped whole. */
    static Optional<Scan> scan(
            Session session, Physical table, String fingerprint, Collection<Part> earlier, int siblings) {
        Physical.AppendOptimized helpers = table.appendOptimized();
        if (session.dialect() != Dialect.GREENPLUM_6 || helpers == null) {
            return Optional.empty();
        }
        List<Integer> files =
                // The coordinator does not list the file that CREATE TABLE AS fills.
                session.list(
                        "select distinct segno from gp_dist_random(" + Sql.literal(helpers.segmentFiles())
                                + ") order by 1",
                        row -> row.getInt(1));
        if (files.isEmpty() || files.size() > MOST_FILES) {
            return Optional.empty();
        }
        int segments = table.table().segments();
        Optional<Part> base = earlier.stream()
                .filter(part ->
                        canContinue(part, fingerprint, segments, Math.min(LONGEST_CHAIN, MOST_LINKS / siblings)))
                .findFirst();
        Map<Integer, List<String>> marks = new TreeMap<>();
        files.forEach(file -> marks.put(
                file,
                new ArrayList<>(base.map(Appends::marksOf)
                        .map(old -> old.get(file))
                        .orElse(Collections.nCopies(segments, start(file))))));
        AtomicLong kept = new AtomicLong();
        table.reader()
                .forEach(
                        session,
                        "select gp_segment_id as segment, "
                                + base.map(part -> "count(*) filter (where " + atOrBelow(marksOf(part)) + ")")
                                        .orElse("0")
                                + " as kept, "
                                + marks.entrySet().stream()
                                        .map(file -> "max(ctid) filter (where "
                                                + between(lowest(file.getValue()), end(file.getKey())) + ") as highest_"
                                                + file.getKey())
                                        .collect(joining(", "))
                                + " from only " + table.table().name().sql() + " group by 1",
                        row -> {
                            kept.addAndGet(row.getLong(2));
                            for (int i = 0; i < files.size(); i++) {
                                String highest = row.getString(i + 3);
                                if (highest != null) {
                                    requireNonNull(marks.get(files.get(i))).set(row.getInt(1), highest);
                                }
                            }
                        });
        return Optional.of(
                new Scan(marks, base.filter(part -> part.rows() == kept.get()).orElse(null)));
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

    /** Nearly all rows lie below every segment's mark, and a comparison with a constant costs less. */
    private static String atOrBelow(Map<Integer, List<String>> marks) {
        return Stream.concat(
                        marks.entrySet().stream().map(file -> between(start(file.getKey()), lowest(file.getValue()))),
                        marks.entrySet().stream()
                                .map(file -> "ctid between '" + start(file.getKey()) + "' and (array["
                                        + file.getValue().stream()
                                                .map(Sql::literal)
                                                .collect(joining(", "))
                                        + "]::tid[])[gp_segment_id + 1]"))
                .collect(joining(" or "));
    }

    private static String between(String low, String high) {
        return "ctid between " + Sql.literal(low) + " and " + Sql.literal(high);
    }

    private static String lowest(List<String> marks) {
        return Collections.min(marks, Comparator.comparingLong(mark -> {
            int comma = mark.indexOf(',');
            return (Long.parseLong(mark, 1, comma, 10) << Short.SIZE)
                    + Long.parseLong(mark, comma + 1, mark.length() - 1, 10);
        }));
    }

    /** Below the file's first row. */
    private static String start(int file) {
        return "(" + ((long) file << BLOCK_BITS_PER_FILE) + ",0)";
    }

    private static String end(int file) {
        return "(" + (((file + 1L) << BLOCK_BITS_PER_FILE) - 1) + ",65535)";
    }
}
