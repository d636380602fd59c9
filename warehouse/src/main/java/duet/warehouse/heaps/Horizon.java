package duet.warehouse.heaps;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import duet.warehouse.CopySql;
import duet.warehouse.Session;
import duet.warehouse.change.Physical;
import duet.warehouse.dialect.Phrase;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which transactions' rows a dump has seen in a heap, for each node that stores rows. The rows of one transaction or
 * subtransaction become visible together. So a row was there for the dump if its xmin is below the floor, or is one that the dump
 * met. Taking an old row for a new one only costs bytes.
 *
 * <p>On PostgreSQL the floor is the oldest transaction that was running. On Greenplum a transaction can be over on a segment and
 * still hidden by the distributed snapshot, so the floor is where the table is frozen, which no snapshot disputes.
 */
public record Horizon(List<Node> nodes) {
    private static final long WRAP = 1L << 32;
    private static final int MOST_SEEN = 100_000;

    /** Each costs a comparison for every recent row. */
    private static final int MOST_EXCEPTIONS = 500;

    /**
     * One node's transactions, numbered with their epoch.
     *
     * @param next the first that had not ended, nor had any later one
     * @param seen from the floor on
     */
    public record Node(long floor, long next, Set<Long> seen) {}

    /** The present horizon, and the condition that the rows since an earlier one meet, if that can still be told. */
    public record Step(Horizon now, @Nullable String isNew) {}

    /** All transactions below {@code settled} have ended on the node. */
    private record Bounds(long floor, long settled, long next) {
        static Bounds of(ResultSet row) throws SQLException {
            List<String> snapshot = Splitter.on(':').splitToList(row.getString(1));
            long settled = Long.parseLong(snapshot.get(0));
            Integer frozen = row.getObject(2, Integer.class);
            return new Bounds(
                    frozen == null ? settled : settled - Math.max(0, (int) settled - frozen),
                    settled,
                    Long.parseLong(snapshot.get(1)));
        }

        /** After a wraparound, a frozen row can have the number of a transaction that is still running. */
        Node with(NavigableSet<Long> visible) {
            return new Node(floor, next, visible.subSet(floor, next < WRAP ? next : settled));
        }
    }

    /** Call it under the dump's snapshot. */
    public static Step take(Session session, Physical table, @Nullable Horizon last) {
        List<Bounds> bounds = session.list(session.sql(Phrase.SNAPSHOTS, table.oid()), Bounds::of);
        Horizon earlier = last != null && last.precedes(bounds) ? last : null;
        List<Long> from = IntStream.range(0, bounds.size())
                .mapToObj(node -> Math.min(
                        bounds.get(node).floor(),
                        earlier == null
                                ? Long.MAX_VALUE
                                : earlier.nodes.get(node).floor()))
                .toList();
        Optional<List<NavigableSet<Long>>> visible = bounds.stream().allMatch(node -> node.floor() == node.next())
                ? Optional.empty()
                : visible(session, table, from, bounds);
        Horizon now = new Horizon(IntStream.range(0, bounds.size())
                .mapToObj(node ->
                        bounds.get(node).with(visible.map(all -> all.get(node)).orElseGet(TreeSet::new)))
                .toList());
        return new Step(now, earlier == null ? null : earlier.isNew(session, bounds, visible));
    }

    /** A row's 32 bits cannot tell transactions apart that are further from each other. */
    private boolean precedes(List<Bounds> now) {
        return nodes.size() == now.size()
                && Streams.zip(
                                nodes.stream(),
                                now.stream(),
                                (then, node) -> then.next() <= node.next() && node.next() - then.floor() < WRAP / 2)
                        .allMatch(near -> near);
    }

    private String isNew(Session session, List<Bounds> now, Optional<List<NavigableSet<Long>>> visible) {
        List<Long> firsts = new ArrayList<>();
        List<Long> exceptions = new ArrayList<>();
        for (int node = 0; node < nodes.size(); node++) {
            Node then = nodes.get(node);
            long first = visible.isEmpty()
                    ? then.floor()
                    : visible.get().get(node).tailSet(then.floor()).stream()
                            .filter(xid -> !then.seen().contains(xid))
                            .findFirst()
                            .orElse(now.get(node).next());
            firsts.add(first);
            for (long xid : then.seen()) {
                if (xid >= first && exceptions.size() < MOST_EXCEPTIONS) {
                    exceptions.add(node * WRAP + xid - first);
                }
            }
        }
        String distance = distance(session, firsts);
        return "(" + distance + " < " + span(firsts, now)
                + (exceptions.isEmpty()
                        ? ""
                        : " and " + session.sql(Phrase.SEGMENT_ID) + " * " + WRAP + " + " + distance + " <> all ("
                                + array(exceptions) + ")")
                + ")";
    }

    /** Empty if they are too many. */
    private static Optional<List<NavigableSet<Long>>> visible(
            Session session, Physical table, List<Long> from, List<Bounds> bounds) {
        List<NavigableSet<Long>> xids = Stream.<NavigableSet<Long>>generate(TreeSet::new)
                .limit(from.size())
                .toList();
        table.reader()
                .forEach(
                        session,
                        "select distinct %s as node, %2$s as distance from %3$s where %2$s < %4$d limit %5$d"
                                .formatted(
                                        session.sql(Phrase.SEGMENT_ID),
                                        distance(session, from),
                                        CopySql.rowsOf(table.table()),
                                        span(from, bounds),
                                        MOST_SEEN),
                        row -> xids.get(row.getInt(1)).add(from.get(row.getInt(1)) + row.getLong(2)));
        return Optional.of(xids).filter(all -> all.stream().mapToInt(Set::size).sum() < MOST_SEEN);
    }

    /** SQL for how many transactions after its node's start a row was written. */
    private static String distance(Session session, List<Long> starts) {
        String start = starts.size() == 1
                ? starts.get(0) + "::bigint"
                : "(" + array(starts) + ")[" + session.sql(Phrase.SEGMENT_ID) + " + 1]";
        return "((duet.xid_number(xmin) - " + start + ") & " + (WRAP - 1) + ")";
    }

    private static long span(List<Long> starts, List<Bounds> ends) {
        return Streams.zip(starts.stream(), ends.stream(), (start, end) -> end.next() - start)
                .reduce(0L, Math::max);
    }

    private static String array(List<Long> values) {
        return values.stream().map(String::valueOf).collect(joining(",", "'{", "}'::bigint[]"));
    }
}
