package duet.warehouse.dump;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import duet.model.Sql;
import duet.warehouse.Session;
import duet.warehouse.change.Physical;
import duet.warehouse.dialect.Capability;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * How far an append-optimized table has grown.
 *
 * @param marks for each file, the highest ctid on each segment
 * @param kept how many rows lie at or below the earlier marks
 */
public record RowMarks(Map<Integer, List<String>> marks, long kept) {
    private static final int BLOCK_BITS_PER_FILE = 25;

    /** The numbers of its files. None if its rows cannot be marked. */
    public static List<Integer> files(Session session, Physical table) {
        Physical.AppendOptimized helpers = table.appendOptimized();
        if (helpers == null || !session.has(Capability.NUMBERED_ROWS)) {
            return List.of();
        }
        // The coordinator does not list the file that CREATE TABLE AS fills.
        return session.list(
                "select distinct segno from gp_dist_random(" + Sql.literal(helpers.segmentFiles()) + ") order by 1",
                row -> row.getInt(1));
    }

    public static RowMarks scan(
            Session session, Physical table, List<Integer> files, Map<Integer, List<String>> earlier) {
        Map<Integer, List<String>> marks = new TreeMap<>();
        files.forEach(file -> marks.put(
                file,
                new ArrayList<>(earlier.getOrDefault(
                        file, Collections.nCopies(table.table().segments(), start(file))))));
        String query = "select gp_segment_id as segment, "
                + (earlier.isEmpty() ? "0" : "count(*) filter (where " + atOrBelow(earlier) + ")") + " as kept, "
                + marks.entrySet().stream()
                        .map(file -> "max(ctid) filter (where " + between(lowest(file.getValue()), end(file.getKey()))
                                + ") as highest_" + file.getKey())
                        .collect(joining(", "))
                + " from only " + table.table().name().sql() + " group by 1";
        AtomicLong kept = new AtomicLong();
        table.reader().forEach(session, query, row -> {
            kept.addAndGet(row.getLong(2));
            for (int i = 0; i < files.size(); i++) {
                String highest = row.getString(i + 3);
                if (highest != null) {
                    requireNonNull(marks.get(files.get(i))).set(row.getInt(1), highest);
                }
            }
        });
        return new RowMarks(marks, kept.get());
    }

    /** The condition that picks the rows which came later. */
    public static String above(Map<Integer, List<String>> marks) {
        return "not (" + atOrBelow(marks) + ")";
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
