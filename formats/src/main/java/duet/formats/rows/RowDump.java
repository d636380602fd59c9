package duet.formats.rows;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import duet.formats.Dumper;
import duet.formats.Listing;
import duet.formats.Workplace;
import duet.formats.rows.host.SliceDumper;
import duet.model.ChunkKind;
import duet.model.Cut;
import duet.model.Format;
import duet.model.Pages;
import duet.model.Piece;
import duet.model.Problem;
import duet.model.Slice;
import duet.model.TableName;
import duet.model.Topology;
import duet.model.Units;
import duet.model.shape.Placement;
import duet.model.shape.StoredTable;
import duet.transport.Job;
import duet.transport.host.Pipe;
import duet.transport.host.SpoolCalls;
import duet.warehouse.CopySql;
import duet.warehouse.Session;
import duet.warehouse.change.Fingerprints;
import duet.warehouse.change.Physical;
import duet.warehouse.dump.CopyOut;
import duet.warehouse.dump.PageRanges;
import duet.warehouse.dump.Unloadable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Copies physical tables into the spools, one after the other and each on all segments at once. */
public final class RowDump implements Dumper {
    /** Parts that are smaller than this on average are over before anybody could get ahead with them. */
    private static final long WORTH_ANNOUNCING = 8 << 20;
    /** So much of a compressed table may well fill a chunk. */
    private static final long BYTES_PER_CHUNK = 4 << 20;
    /** Of {@code small_table}: a range must pay for a session of its own. */
    private static final int LEAST_RANGE = 16;

    /** Each part's statement lists its columns, and that counts like this many chunks. */
    private static final int PART_WEIGHT = 16;

    private final Workplace place;
    private final Session session;
    private final Job job;
    private final Topology topology;
    private final List<PlannedCopy> planned = new ArrayList<>();
    private final Map<TableName, Long> counted = new HashMap<>();
    private final ListMultimap<TableName, Piece> pieces = ArrayListMultimap.create();
    private Spooling spooling;

    public RowDump(Workplace place) {
        this.place = place;
        session = place.session();
        job = place.job();
        topology = place.topology();
        spooling = new Spooling(place);
    }

    /** Whether a table goes on all segments at once, rather than as one slice through the coordinator. */
    private boolean goesOnSegments(Physical source) {
        StoredTable table = source.table();
        return source.bytes() >= place.smallTableBytes()
                && (table.placement() == Placement.HASH || table.placement() == Placement.RANDOM)
                && !table.storage().isStaged()
                && !table.generates()
                && table.segments() == topology.segments()
                && !table.columns().isEmpty();
    }

    @Override
    public Map<TableName, Plan> plan(List<Order> orders) {
        return orders.stream().collect(toMap(Order::name, this::plan));
    }

    /** Plans one part as text. Of an append-optimized one it notes why it goes no other way. */
    public Plan plan(Order order) {
        Physical source = order.source();
        Optional<Appends.Scan> scan = order.fingerprint() == null
                        || !goesOnSegments(source)
                        || source.reader().hasCode()
                ? Optional.empty()
                : Appends.scan(session, order);
        Plan plan = Plan.adding(
                new Format.CopyText(
                        scan.map(Appends.Scan::marks).orElse(null),
                        source.appendOptimized() == null ? null : order.whyRows()),
                scan.map(Appends.Scan::base));
        planRows(order, ChunkKind.TEXT, scan.map(Appends.Scan::filter).orElse(null), true, plan.earlier());
        return plan;
    }

    /** Copies a part's rows, or those that meet a condition. Unless they are {@code many}, they go through the coordinator. */
    public void planRows(Order order, ChunkKind kind, @Nullable String filter, boolean many, List<Piece> earlier) {
        Physical source = order.source();
        Unloadable.refuse(session, order.root(), source);
        List<String> ranges = filter == null
                ? PageRanges.of(
                        session,
                        source,
                        LEAST_RANGE * place.smallTableBytes(),
                        () -> place.callCoordinator(new SliceDumper.CountLanes())
                                .count())
                : List.of();
        add(
                order,
                many && goesOnSegments(source) ? CopyOut.Scope.ON_SEGMENTS : CopyOut.Scope.THROUGH_COORDINATOR,
                kind,
                ranges.isEmpty()
                        ? Stream.ofNullable(CopySql.queryFor(source.table(), filter))
                                .toList()
                        : ranges.stream()
                                .map(range -> CopySql.query(source.table(), range))
                                .toList(),
                filter == null,
                earlier);
    }

    /** Copies those of an append-optimized table's rows that meet a condition, though they are deleted. */
    public void planDeleted(Order order, String filter, List<Piece> earlier) {
        add(
                order,
                CopyOut.Scope.WITH_DELETED,
                ChunkKind.TEXT,
                List.of(CopySql.query(order.source().table(), filter)),
                false,
                earlier);
    }

    /** Copies what a query says about a heap's keys. */
    public void planKeys(Order order, String query) {
        add(order, CopyOut.Scope.THROUGH_COORDINATOR, ChunkKind.KEYS, List.of(query), false, List.of());
    }

    private void add(
            Order order,
            CopyOut.Scope scope,
            ChunkKind kind,
            List<String> queries,
            boolean isWhole,
            List<Piece> earlier) {
        List<Integer> streams = Stream.generate(job::nextStream)
                .limit(Math.max(1, queries.size()))
                .toList();
        planned.add(new PlannedCopy(order, scope, kind, streams, queries, isWhole, earlier));
    }

    @Override
    public Optional<ListMultimap<TableName, Piece>> outline() {
        if (Physical.bytes(Lists.transform(planned, PlannedCopy::source)) <= planned.size() * WORTH_ANNOUNCING
                || planned.stream().mapToLong(copy -> pipesOf(copy).size()).sum() > Piece.CHUNKS_PER_PAGE) {
            return Optional.empty();
        }
        ListMultimap<TableName, Piece> slices = ArrayListMultimap.create();
        planned.forEach(copy -> copy.segments(topology)
                .forEach(segment -> slices.put(copy.name(), new Slice(segment, topology.hostOf(segment), List.of()))));
        return Optional.of(slices);
    }

    @Override
    public Map<TableName, Long> copy(@Nullable Consumer<Cut> onCut) {
        for (List<PlannedCopy> page : Pages.of(
                planned,
                copy -> PART_WEIGHT + pipesOf(copy).size() + copy.source().bytes() / BYTES_PER_CHUNK,
                Piece.CHUNKS_PER_PAGE)) {
            collect();
            List<PlannedCopy> filed = onCut == null ? copyToFiles(page) : List.of();
            List<PlannedCopy> piped = page.stream()
                    .filter(copy -> !counted.containsKey(copy.name()))
                    .toList();
            job.makePipes(
                    place.agents(),
                    topology,
                    piped.stream().flatMap(copy -> pipesOf(copy).stream()).toList());
            Iterables.concat(filed, piped).forEach(copy -> spooling.expect(copy, pipesOf(copy)));
            spooling.start(onCut);
            piped.forEach(copy -> counted.put(copy.name(), new PipeWriter(place, copy).write()));
        }
        return counted;
    }

    /** Checks that the agents got every row: the server takes a killed program for a success. */
    @Override
    public ListMultimap<TableName, Piece> pieces() {
        collect();
        for (PlannedCopy copy : planned) {
            long spooled =
                    pieces.get(copy.name()).stream().mapToLong(Piece::rows).sum();
            long written = requireNonNull(counted.get(copy.name()));
            if (spooled != written) {
                throw Problem.FAILED.error(
                        copy.order().root(),
                        "the server wrote " + Units.count(written, "row") + " of " + copy.name() + ", the spool has "
                                + Units.count(spooled));
            }
        }
        return pieces;
    }

    /** Waits for the last page, and keeps of a part with many chunks only their totals. */
    private void collect() {
        ListMultimap<TableName, Slice> spooled = spooling.await();
        spooling = new Spooling(place);
        for (PlannedCopy copy : planned) {
            List<Slice> slices = spooled.get(copy.name());
            // Keys are known by their chunks' names, which a list would hide.
            pieces.putAll(
                    copy.name(),
                    copy.kind() == ChunkKind.KEYS ? slices : Listing.of(place, copy.order(), copy.earlier(), slices));
        }
    }

    /** Starting a program costs more than copying a small table. Nothing can stop the server while it writes a plain file, so the most that it could write is reserved first. */
    private List<PlannedCopy> copyToFiles(List<PlannedCopy> page) {
        List<PlannedCopy> plain = page.stream()
                .filter(copy -> copy.source().bytes() < place.smallTableBytes()
                        && (copy.query() == null
                                || (copy.isWhole() && copy.source().reader().isDirect(session))))
                .toList();
        Map<TableName, Long> mostBytes =
                new HashMap<>(Fingerprints.mostTextBytes(session, Lists.transform(plain, PlannedCopy::source)));
        plain.forEach(copy -> Optional.ofNullable(copy.order().mostTextBytes())
                .ifPresent(bytes -> mostBytes.put(copy.name(), bytes)));
        List<PlannedCopy> small = plain.stream()
                .filter(copy -> mostBytes.containsKey(copy.name()))
                .toList();
        List<PlannedCopy> allowed = small.isEmpty()
                ? small
                : small.subList(
                        0,
                        place.callCoordinator(new SpoolCalls.AllowFiles(
                                        Lists.transform(
                                                small, copy -> pipesOf(copy).get(0)),
                                        Lists.transform(small, copy -> requireNonNull(mostBytes.get(copy.name())))))
                                .files());
        counted.putAll(CopyOut.run(
                session,
                allowed.stream()
                        .map(copy -> copy.statement(
                                copy.query(),
                                CopySql.file(
                                        pipesOf(copy).get(0).file(place.agents().spool()))))
                        .toList()));
        return allowed;
    }

    private List<Pipe> pipesOf(PlannedCopy copy) {
        return copy.streams().stream()
                .flatMap(stream -> copy.segments(topology).mapToObj(segment -> new Pipe(job.id(), stream, segment)))
                .toList();
    }
}
