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
import duet.warehouse.dump.IndexLock;
import duet.warehouse.dump.Unloadable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Copies physical tables into the spools, one after the other and each on all segments at once. */
public final class RowDump implements Dumper {
    /** Parts that are smaller than this on average are over before anybody could get ahead with them. */
    private static final long WORTH_ANNOUNCING = 8 << 20;
    /** So much of a compressed table may well fill a chunk. */
    private static final long BYTES_PER_CHUNK = 4 << 20;
    /** Each part's statement lists its columns, and that counts like this many chunks. */
    private static final int PART_WEIGHT = 16;

    private final Workplace place;
    private final Session session;
    private final Job job;
    private final Topology topology;
    private final List<Planned> planned = new ArrayList<>();
    private final Map<TableName, Long> counted = new HashMap<>();
    private final ListMultimap<TableName, Piece> pieces = ArrayListMultimap.create();
    private Spooling spooling;

    private record Planned(
            Order order,
            int stream,
            CopyOut.Scope scope,
            @Nullable String filter,
            List<Piece> earlier) {
        boolean onSegment() {
            return scope == CopyOut.Scope.ON_SEGMENTS;
        }

        TableName root() {
            return order.root();
        }

        Physical source() {
            return order.source();
        }

        TableName name() {
            return source().table().name();
        }

        @Nullable
        String query() {
            return CopySql.queryFor(source().table(), filter);
        }
    }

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
        return orders.stream().collect(toMap(Order::name, order -> plan(order, null)));
    }

    /** Plans one part, and notes why it goes no other way. */
    public Plan plan(Order order, @Nullable String why) {
        Physical source = order.source();
        Unloadable.refuse(session, order.root(), source);
        Optional<Appends.Scan> scan = order.fingerprint() == null
                        || !goesOnSegments(source)
                        || source.reader().hasCode()
                ? Optional.empty()
                : Appends.scan(session, order);
        Plan plan = Plan.adding(
                new Format.CopyText(scan.map(Appends.Scan::marks).orElse(null), why), scan.map(Appends.Scan::base));
        planned.add(new Planned(
                order,
                job.nextStream(),
                goesOnSegments(source) ? CopyOut.Scope.ON_SEGMENTS : CopyOut.Scope.THROUGH_COORDINATOR,
                scan.map(Appends.Scan::filter).orElse(null),
                plan.earlier()));
        return plan;
    }

    /** Copies those of an append-optimized table's rows that meet a condition, though they are deleted. */
    public void planDeleted(Order order, String filter, List<Piece> earlier) {
        planned.add(new Planned(order, job.nextStream(), CopyOut.Scope.WITH_DELETED, filter, earlier));
    }

    @Override
    public Optional<ListMultimap<TableName, Piece>> outline() {
        if (Physical.bytes(Lists.transform(planned, Planned::source)) <= planned.size() * WORTH_ANNOUNCING
                || planned.stream().mapToLong(copy -> pipesOf(copy).size()).sum() > Piece.CHUNKS_PER_PAGE) {
            return Optional.empty();
        }
        ListMultimap<TableName, Piece> slices = ArrayListMultimap.create();
        planned.forEach(copy -> pipesOf(copy)
                .forEach(pipe -> slices.put(
                        copy.name(), new Slice(pipe.segment(), topology.hostOf(pipe.segment()), List.of()))));
        return Optional.of(slices);
    }

    @Override
    public Map<TableName, Long> copy(@Nullable Consumer<Cut> onCut) {
        for (List<Planned> page : Pages.of(
                planned,
                copy -> PART_WEIGHT + pipesOf(copy).size() + copy.source().bytes() / BYTES_PER_CHUNK,
                Piece.CHUNKS_PER_PAGE)) {
            collect();
            List<Planned> filed = onCut == null ? copyToFiles(page) : List.of();
            List<Planned> piped = page.stream()
                    .filter(copy -> !counted.containsKey(copy.name()))
                    .toList();
            job.makePipes(
                    place.agents(),
                    topology,
                    piped.stream().flatMap(copy -> pipesOf(copy).stream()).toList());
            Iterables.concat(filed, piped)
                    .forEach(copy -> spooling.expect(
                            copy.name(), pipesOf(copy), copy.order().folder()));
            spooling.start(onCut);
            piped.forEach(this::copyToPipe);
        }
        return counted;
    }

    /** Checks that the agents got every row: the server takes a killed program for a success. */
    @Override
    public ListMultimap<TableName, Piece> pieces() {
        collect();
        for (Planned copy : planned) {
            long spooled =
                    pieces.get(copy.name()).stream().mapToLong(Piece::rows).sum();
            long written = requireNonNull(counted.get(copy.name()));
            if (spooled != written) {
                throw Problem.FAILED.error(
                        copy.root(),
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
        for (Planned copy : planned) {
            pieces.putAll(copy.name(), Listing.of(place, copy.order(), copy.earlier(), spooled.get(copy.name())));
        }
    }

    /** Starting a program costs more than copying a small table. Nothing can stop the server while it writes a plain file, so the most that it could write is reserved first. */
    private List<Planned> copyToFiles(List<Planned> page) {
        List<Planned> plain = page.stream()
                .filter(copy -> copy.source().bytes() < place.smallTableBytes()
                        && (copy.query() == null
                                || (copy.filter() == null
                                        && copy.source().reader().isDirect(session))))
                .toList();
        Map<TableName, Long> mostBytes =
                new HashMap<>(Fingerprints.mostTextBytes(session, Lists.transform(plain, Planned::source)));
        plain.forEach(copy -> Optional.ofNullable(copy.order().mostTextBytes())
                .ifPresent(bytes -> mostBytes.put(copy.name(), bytes)));
        List<Planned> small = plain.stream()
                .filter(copy -> mostBytes.containsKey(copy.name()))
                .toList();
        List<Planned> allowed = small.isEmpty()
                ? small
                : small.subList(
                        0,
                        place.callCoordinator(new SpoolCalls.AllowFiles(
                                        Lists.transform(
                                                small, copy -> pipesOf(copy).get(0)),
                                        Lists.transform(small, copy -> requireNonNull(mostBytes.get(copy.name())))))
                                .files());
        run(
                allowed,
                Planned::query,
                copy -> CopySql.file(pipesOf(copy).get(0).file(place.agents().spool())));
        return allowed;
    }

    private void copyToPipe(Planned copy) {
        String program = CopySql.program(Pipe.writer(Pipe.path(
                place.agents().spool(),
                job.id(),
                copy.stream(),
                copy.onSegment() ? CopySql.SEGMENT : "" + Topology.COORDINATOR)));
        Consumer<String> from = rows -> run(List.of(copy), each -> rows, each -> program);
        String query = copy.query();
        if (query == null) {
            run(List.of(copy), Planned::query, each -> program);
        } else if (copy.onSegment()) {
            new IndexLock(session, place.sessions()).during(copy.root(), copy.source(), () -> from.accept(query));
        } else {
            copy.source().reader().stream(session, query, from);
        }
    }

    private void run(
            List<Planned> copies, Function<Planned, @Nullable String> query, Function<Planned, String> target) {
        counted.putAll(CopyOut.run(
                session,
                copies.stream()
                        .map(copy -> new CopyOut(
                                copy.root(), copy.source(), query.apply(copy), target.apply(copy), copy.scope()))
                        .toList()));
    }

    private List<Pipe> pipesOf(Planned copy) {
        return (copy.onSegment() ? IntStream.range(0, topology.segments()) : IntStream.of(Topology.COORDINATOR))
                .mapToObj(segment -> new Pipe(job.id(), copy.stream(), segment))
                .toList();
    }
}
