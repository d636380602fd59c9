package duet.restore;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Streams;
import duet.model.Chunk;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.Topology;
import duet.model.Units;
import duet.restore.host.SliceFeeder;
import duet.transport.Agents;
import duet.transport.Job;
import duet.transport.host.Pipe;
import duet.warehouse.CopySql;
import duet.warehouse.Session;
import duet.warehouse.SqlErrors;
import duet.warehouse.shape.Reshaping;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Feeds slices to the server and compares its row counts with the manifest's. */
final class RowLoad {
    private static final String MISPLACED_ROW = "23000";

    private final Session session;
    private final Job job;
    private final Agents agents;
    private final Topology topology;
    private final Set<TableName> redistributed;
    private final @Nullable String archive;

    /** A row belongs on another segment here than on the primary, as happens with an enum key. */
    static final class Misplaced extends RuntimeException {
        private static final long serialVersionUID = 1L;
        private final transient TableName root;

        Misplaced(TableName root) {
            this.root = root;
        }

        TableName root() {
            return root;
        }
    }

    RowLoad(
            Session session,
            Job job,
            Agents agents,
            Topology topology,
            Set<TableName> redistributed,
            @Nullable String archive) {
        this.session = session;
        this.job = job;
        this.agents = agents;
        this.topology = topology;
        this.redistributed = redistributed;
        this.archive = archive;
    }

    /** An archive has all of a version's chunks, whereas a spool has only the fresh ones. */
    boolean hasEveryChunk() {
        return archive != null;
    }

    /** Whether the server must move these rows between segments, which a COPY cannot do. */
    boolean redistributes(Filling filling) {
        return filling.isPerSegment()
                && topology.segments() > 0
                && (filling.sourceSegments() != topology.segments() || redistributed.contains(filling.root()));
    }

    void load(List<Filling> fillings, Reshaping reshaping) {
        if (fillings.stream().anyMatch(this::redistributes)) {
            session.pinSettingsBehindMotions();
        }
        List<Integer> streams =
                fillings.stream().map(filling -> job.nextStream()).toList();
        ListMultimap<Integer, SliceFeeder.Feed> feeds = ArrayListMultimap.create();
        Streams.forEachPair(fillings.stream(), streams.stream(), (filling, stream) -> plan(filling, stream, feeds));
        job.makePipes(
                agents,
                topology,
                feeds.values().stream().map(SliceFeeder.Feed::pipe).toList());
        List<CompletableFuture<SliceFeeder.Fed>> replies = feeds.keySet().stream()
                .map(segment -> job.start(
                        agents, topology.hostOf(segment), new SliceFeeder.FeedSlices(feeds.get(segment), archive)))
                .toList();
        Streams.forEachPair(fillings.stream(), streams.stream(), (filling, stream) -> {
            try {
                reshaping.load(filling.table(), target -> fill(filling, target, stream));
            } catch (DuetException e) {
                if (SqlErrors.stateOf(e).equals(MISPLACED_ROW) && filling.isPerSegment() && !redistributes(filling)) {
                    throw new Misplaced(filling.root());
                }
                throw e.about(filling.root());
            }
        });
        if (!replies.stream().allMatch(reply -> job.await(reply).whole())) {
            throw Problem.FAILED.error(session.label() + " stopped reading before the end of a slice");
        }
    }

    private void plan(Filling filling, int stream, ListMultimap<Integer, SliceFeeder.Feed> feeds) {
        ListMultimap<Integer, Chunk> chunks = ArrayListMultimap.create();
        filling.slices().forEach(slice -> chunks.putAll(topology.segmentFor(slice.segment()), slice.chunks()));
        if (!chunks.isEmpty()) {
            (onSegments(filling) ? IntStream.range(0, topology.segments()) : IntStream.of(Topology.COORDINATOR))
                    .forEach(segment -> feeds.put(
                            segment, new SliceFeeder.Feed(new Pipe(job.id(), stream, segment), chunks.get(segment))));
        }
    }

    private void fill(Filling filling, TableName target, int stream) {
        if (filling.slices().isEmpty()) {
            return;
        }
        List<String> columns = filling.table().columns();
        long counted = redistributes(filling)
                ? insertFromSegments(target, columns, stream)
                : session.execute(CopySql.in(
                        session.server(),
                        target,
                        columns,
                        reader(stream, onSegments(filling) ? CopySql.SEGMENT : "" + Topology.COORDINATOR),
                        filling.freeze(),
                        onSegments(filling)));
        if (counted != filling.rows()) {
            throw Problem.DAMAGED.error(session.label() + " read " + Units.count(counted, "row") + " of "
                    + filling.table().name() + ", the manifest says " + Units.count(filling.rows()));
        }
    }

    private long insertFromSegments(TableName target, List<String> columns, int stream) {
        Map<String, String> types = new HashMap<>();
        session.forEach(
                "select attname, format_type(atttypid, atttypmod) from pg_attribute where attrelid = ?::text::regclass and attnum > 0",
                row -> types.put(row.getString(1), row.getString(2)),
                target.sql());
        session.execute("create external web temp table duet_slices ("
                + columns.stream()
                        .map(column -> Sql.identifier(column) + " " + types.get(column))
                        .collect(joining(", "))
                + ") execute " + Sql.literal(reader(stream, "$GP_SEGMENT_ID")) + " on all format 'text' encoding "
                + Sql.literal(session.server().encoding()));
        long counted = session.execute("insert into " + target.sql() + " (" + Sql.identifiers(columns) + ")"
                + (session.server().atLeast(12) ? " overriding system value" : "")
                + " select * from pg_temp.duet_slices");
        session.execute("drop external web table pg_temp.duet_slices");
        return counted;
    }

    private boolean onSegments(Filling filling) {
        return filling.isPerSegment() && topology.segments() > 0;
    }

    private String reader(int stream, String segment) {
        return Pipe.reader(Pipe.path(agents.spool(), job.id(), stream, segment));
    }
}
