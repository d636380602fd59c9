package duet.backup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Streams;
import duet.formats.rows.host.SliceDumper;
import duet.model.Cut;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Problem;
import duet.model.Slice;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.Topology;
import duet.model.Units;
import duet.model.shape.Placement;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.transport.Agents;
import duet.transport.Job;
import duet.transport.host.Pipe;
import duet.transport.host.SpoolCalls;
import duet.transport.rpc.Call;
import duet.warehouse.CopySql;
import duet.warehouse.Session;
import duet.warehouse.SessionPool;
import duet.warehouse.change.Physical;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Copies physical tables into the spools, one after the other and each on all segments at once. */
final class RowDump {
    /** Parts that are smaller than this on average are over before anybody could get ahead with them. */
    private static final long WORTH_ANNOUNCING = 8 << 20;

    /** A heap's compressed values can grow about this much as text. */
    private static final int MOST_GROWTH = 100;

    private final Session session;
    private final IndexLock indexLock;
    private final Job job;
    private final Agents agents;
    private final Topology topology;
    private final long smallTableBytes;
    private final List<Planned> planned = new ArrayList<>();
    private final Map<TableName, Long> counted = new HashMap<>();
    private final ListMultimap<Integer, Planned> bySegment =
            MultimapBuilder.treeKeys().arrayListValues().build();
    private final Map<Integer, CompletableFuture<SliceDumper.Dumped>> replies = new TreeMap<>();
    private final List<CompletableFuture<Call.Done>> announcers = new ArrayList<>();

    private record Planned(
            TableName root,
            Physical source,
            Folder folder,
            int stream,
            boolean onSegment,
            @Nullable String filter) {
        TableName name() {
            return source.table().name();
        }

        @Nullable
        String query() {
            return CopySql.queryFor(source.table(), filter);
        }
    }

    RowDump(Session session, SessionPool sessions, Job job, Agents agents, Topology topology, long smallTableBytes) {
        this.smallTableBytes = smallTableBytes;
        this.session = session;
        indexLock = new IndexLock(session, sessions);
        this.job = job;
        this.agents = agents;
        this.topology = topology;
    }

    /** Whether a table goes on all segments at once, rather than as one slice through the coordinator. */
    boolean goesOnSegments(Physical source) {
        StoredTable table = source.table();
        return source.bytes() >= smallTableBytes
                && (table.placement() == Placement.HASH || table.placement() == Placement.RANDOM)
                && !table.storage().isStaged()
                && !table.generates()
                && table.segments() == topology.segments()
                && !table.columns().isEmpty();
    }

    /** Plans to copy the rows that meet a filter, or all. */
    void add(TableName root, Physical source, Folder folder, @Nullable String filter) {
        Unloadable.refuse(session, root, source);
        planned.add(new Planned(root, source, folder, job.nextStream(), goesOnSegments(source), filter));
    }

    boolean isWorthAnnouncing() {
        return bytesOf(planned) > planned.size() * WORTH_ANNOUNCING;
    }

    /** The planned slices, still without chunks. */
    ListMultimap<TableName, Slice> outline() {
        ListMultimap<TableName, Slice> slices = ArrayListMultimap.create();
        planned.forEach(copy -> segmentsOf(copy)
                .forEach(segment -> slices.put(copy.name(), new Slice(segment, topology.hostOf(segment), List.of()))));
        return slices;
    }

    /** Returns the rows that the server counted in each table. */
    Map<TableName, Long> copy(@Nullable Consumer<Cut> onCut) {
        List<Planned> filed = onCut == null ? copyToFiles() : List.of();
        List<Planned> piped = planned.stream()
                .filter(copy -> !counted.containsKey(copy.name()))
                .toList();
        Iterables.concat(filed, piped)
                .forEach(copy -> segmentsOf(copy).forEach(segment -> bySegment.put(segment, copy)));
        job.makePipes(
                agents,
                topology,
                piped.stream()
                        .flatMap(copy -> segmentsOf(copy).mapToObj(segment -> pipe(copy, segment)))
                        .toList());
        bySegment
                .asMap()
                .forEach((segment, copies) -> replies.put(
                        segment,
                        job.start(
                                agents,
                                topology.hostOf(segment),
                                new SliceDumper.DumpSlices(
                                        copies.stream()
                                                .map(copy -> new SliceDumper.Target(pipe(copy, segment), copy.folder()))
                                                .toList(),
                                        onCut != null))));
        if (onCut != null) {
            bySegment
                    .keySet()
                    .forEach(
                            segment -> announcers.add(job.fork("announce " + segment, () -> announce(segment, onCut))));
        }
        piped.forEach(this::copyToPipe);
        return counted;
    }

    /** Waits for the agents, and checks that they got every row: the server takes a killed program for a success. */
    ListMultimap<TableName, Slice> slices() {
        ListMultimap<TableName, Slice> slices = ArrayListMultimap.create();
        replies.forEach((segment, reply) -> Streams.forEachPair(
                bySegment.get(segment).stream(), job.await(reply).chunks().stream(), (copy, chunks) -> {
                    if (!chunks.isEmpty()) {
                        slices.put(copy.name(), new Slice(segment, topology.hostOf(segment), chunks));
                    }
                }));
        announcers.forEach(job::await);
        for (Planned copy : planned) {
            long spooled =
                    slices.get(copy.name()).stream().mapToLong(Slice::rows).sum();
            long written = requireNonNull(counted.get(copy.name()));
            if (spooled != written) {
                throw Problem.FAILED.error(
                        copy.root(),
                        "the server wrote " + Units.count(written, "row") + " of " + copy.name() + ", the spool has "
                                + Units.count(spooled));
            }
        }
        return slices;
    }

    /** Starting a program costs more than copying a small table, so those go to plain files where there is ample room. */
    private List<Planned> copyToFiles() {
        List<Planned> small = Pipe.fittingInFiles(
                planned.stream()
                        .filter(copy -> copy.source().bytes() < smallTableBytes
                                && copy.source().table().storage() == Storage.HEAP
                                && (copy.query() == null
                                        || copy.source().reader().isDirect(session))),
                copy -> copy.source().bytes());
        if (small.isEmpty()
                || !job.call(
                                agents,
                                topology.coordinator(),
                                new SpoolCalls.AllowFiles(
                                        Lists.transform(small, copy -> pipe(copy, Topology.COORDINATOR)),
                                        MOST_GROWTH * bytesOf(small)))
                        .allowed()) {
            return List.of();
        }
        run(
                small,
                Planned::query,
                copy -> CopySql.file(pipe(copy, Topology.COORDINATOR).file(agents.spool())));
        return small;
    }

    private void copyToPipe(Planned copy) {
        String program = CopySql.program(Pipe.writer(Pipe.path(
                agents.spool(),
                job.id(),
                copy.stream(),
                copy.onSegment() ? CopySql.SEGMENT : "" + Topology.COORDINATOR)));
        Consumer<String> from = rows -> run(List.of(copy), each -> rows, each -> program);
        String query = copy.query();
        if (query == null) {
            run(List.of(copy), Planned::query, each -> program);
        } else if (copy.onSegment()) {
            indexLock.during(copy.root(), copy.source(), () -> from.accept(query));
        } else {
            copy.source().reader().stream(session, query, from);
        }
    }

    private void run(
            List<Planned> copies, Function<Planned, @Nullable String> query, Function<Planned, String> target) {
        Iterator<Long> counts;
        try {
            counts = session.executeAll(copies.stream()
                            .flatMap(copy -> Stream.of(
                                    CopySql.out(
                                            session.server(),
                                            copy.source().table(),
                                            query.apply(copy),
                                            target.apply(copy),
                                            copy.onSegment()),
                                    sameTable(copy.source())))
                            .toList())
                    .iterator();
        } catch (DuetException e) {
            throw (e.problem() == Problem.MISSING_PREREQUISITE ? replaced() : Unloadable.explain(e))
                    .aboutTheOnly(Lists.transform(copies, Planned::root));
        }
        for (Planned copy : copies) {
            counted.put(copy.name(), counts.next());
            if (counts.next() != 1) {
                throw replaced().about(copy.root());
            }
        }
    }

    private Call.Done announce(int segment, Consumer<Cut> onCut) {
        String host = topology.hostOf(segment);
        for (Planned copy : bySegment.get(segment)) {
            SliceDumper.Fresh fresh;
            do {
                fresh = job.call(agents, host, new SliceDumper.AwaitChunks(pipe(copy, segment)));
                fresh.chunks().forEach(chunk -> onCut.accept(new Cut(copy.name(), segment, host, chunk)));
            } while (!fresh.last());
            onCut.accept(new Cut(copy.name(), segment, host, null));
        }
        return new Call.Done();
    }

    /** Locks stop neither a schema's rename nor, as it cannot be locked, a materialized view's refresh. */
    private static String sameTable(Physical source) {
        return source.table().storage() == Storage.LARGE_OBJECTS
                ? "select"
                : "select from pg_class where oid = '" + source.oid()
                        + "' and relfilenode = pg_relation_filenode(oid) and oid = "
                        + Sql.literal(source.table().name().sql()) + "::regclass";
    }

    private static DuetException replaced() {
        return Problem.BUSY.error("it was replaced during the dump");
    }

    private static long bytesOf(List<Planned> copies) {
        return Physical.bytes(Lists.transform(copies, Planned::source));
    }

    private IntStream segmentsOf(Planned copy) {
        return copy.onSegment() ? IntStream.range(0, topology.segments()) : IntStream.of(Topology.COORDINATOR);
    }

    private Pipe pipe(Planned copy, int segment) {
        return new Pipe(job.id(), copy.stream(), segment);
    }
}
