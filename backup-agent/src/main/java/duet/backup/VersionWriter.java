package duet.backup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Streams;
import duet.formats.Dumper;
import duet.formats.Formats;
import duet.model.Cut;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.Part;
import duet.model.PartChange;
import duet.model.Piece;
import duet.model.Problem;
import duet.model.Source;
import duet.model.TableDump;
import duet.model.TableName;
import duet.model.Units;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.Session;
import duet.warehouse.change.Fingerprints;
import duet.warehouse.change.Physical;
import duet.warehouse.change.Snapshot;
import duet.warehouse.change.TypeStamps;
import duet.warehouse.site.RequestQueue;
import duet.warehouse.site.Signals;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rest of a dump's transaction: copies what has changed, and describes the result. */
final class VersionWriter {
    private final Session session;
    private final Snapshot snapshot;
    private final Dumper rows;

    private final TypeStamps types;
    private final Function<TableName, Optional<String>> whyRows;
    /** Each part as it is before its new pieces are added. */
    private final Map<TableName, Part> parts = new HashMap<>();

    VersionWriter(Session session, Snapshot snapshot, Dumper rows, Function<TableName, Optional<String>> whyRows) {
        this.whyRows = whyRows;
        this.session = session;
        this.snapshot = snapshot;
        this.rows = rows;
        types = new TypeStamps(session);
    }

    /** {@code release} lets go of the tables. Their views are read after that. */
    List<Manifest> write(
            List<Folder> folders,
            List<DumpOrder> orders,
            Source source,
            @Nullable Onlooker onlooker,
            Runnable release,
            Function<List<TableName>, List<Shape>> viewsOn) {
        Signals.requireNoOpenRun(
                session,
                orders.stream()
                        .flatMap(order -> order.floors().keySet().stream())
                        .toList());
        Fingerprints.Measured evidence = Fingerprints.measuring(
                session,
                orders.stream()
                        .flatMap(order -> order.copies().stream())
                        .flatMap(table -> snapshot.partsOf(table).stream())
                        .toList());
        List<Dumper.Order> changed = new ArrayList<>();
        Streams.forEachPair(
                orders.stream(), folders.stream(), (order, folder) -> sort(order, folder, evidence, changed));
        Map<TableName, Dumper.Plan> plans = rows.plan(changed);
        changed.forEach(order -> add(order, requireNonNull(plans.get(order.name()))));
        Consumer<Cut> onCut = null;
        Optional<ListMultimap<TableName, Piece>> outline = onlooker == null ? Optional.empty() : rows.outline();
        if (onlooker != null && outline.isPresent()) {
            onlooker.planned(describe(orders.get(0), folders.get(0), source, outline.get()));
            onCut = onlooker::cut;
        }
        Map<TableName, Long> counted = rows.copy(onCut);
        orders.forEach(order -> order.floors().forEach((table, floor) -> holdIfShrunk(table, floor, counted)));
        refuseHalfBuilt(orders, counted);
        release.run();

        ListMultimap<TableName, Piece> slices = rows.pieces();
        // Most tables have no views, which one query for all of them shows.
        boolean anyViews = orders.size() == 1
                || !viewsOn.apply(orders.stream()
                                .flatMap(order -> order.copies().stream())
                                .toList())
                        .isEmpty();
        return Streams.zip(
                        orders.stream(),
                        folders.stream(),
                        (order, folder) -> describe(order, folder, source, slices)
                                .withViews(anyViews ? viewsOn.apply(order.copies()) : List.of()))
                .toList();
    }

    /** Takes over the parts that are unchanged, and lists the others. */
    private void sort(DumpOrder order, Folder folder, Fingerprints.Measured evidence, List<Dumper.Order> changed) {
        ListMultimap<TableName, Part> bases = Multimaps.index(order.bases(), Part::table);
        for (TableName table : order.copies()) {
            List<Physical> stored = snapshot.partsOf(table);
            String why = whyRows.apply(table).orElse(null);
            Map<TableName, Relation> relations =
                    Maps.uniqueIndex(snapshot.shapeOf(table).relations(), Relation::name);
            for (Physical source : stored) {
                TableName name = source.table().name();
                String fingerprint = evidence.fingerprints().get(name);
                Dumper.Order part = new Dumper.Order(
                        table,
                        stored.size(),
                        relations.get(name),
                        source,
                        fingerprint,
                        evidence.mostTextBytes().get(name),
                        folder,
                        bases.get(name),
                        why);
                Part same = fingerprint == null ? null : order.reusable().get(fingerprint);
                if (same != null && Formats.mayCarry(session, part, same)) {
                    add(
                            part,
                            new Dumper.Plan(
                                    same.format().carriedAmong(stored.size()),
                                    new PartChange.Unchanged(),
                                    same.slices()));
                } else {
                    changed.add(part);
                }
            }
        }
    }

    private void add(Dumper.Order order, Dumper.Plan plan) {
        parts.put(
                order.name(),
                new Part(
                        order.name(),
                        order.source().table().columns(),
                        order.fingerprint(),
                        types.makeUpOf(order.source()),
                        plan.format(),
                        plan.change(),
                        plan.earlier()));
    }

    private void holdIfShrunk(TableName table, long floor, Map<TableName, Long> counted) {
        long found = snapshot.partsOf(table).stream()
                .mapToLong(part -> rowsOf(part.table().name(), counted))
                .sum();
        if (found < floor) {
            throw Problem.HELD.error(
                    table,
                    "it has " + (found == 0 ? "been emptied" : "shrunk to " + Units.count(found, "row"))
                            + " and nobody has enqueued it, so it may be half built");
        }
    }

    /** An empty table that was truncated or replaced after its newest request is the next ETL job's work in progress. */
    private void refuseHalfBuilt(List<DumpOrder> orders, Map<TableName, Long> counted) {
        List<TableName> empty = orders.stream()
                .flatMap(order -> order.awaitingRefill().stream())
                .filter(table -> {
                    List<Physical> stored = snapshot.partsOf(table);
                    return !stored.isEmpty()
                            && stored.stream()
                                    .allMatch(part -> rowsOf(part.table().name(), counted) == 0);
                })
                .toList();
        if (empty.isEmpty()) {
            return;
        }
        Set<TableName> vouchedFor = RequestQueue.vouchedFor(
                session, empty.stream().flatMap(this::withPartitions).toList());
        for (TableName table : empty) {
            if (withPartitions(table).noneMatch(vouchedFor::contains)) {
                throw Problem.REBUILDING.error(
                        table, "it was emptied after its last request; waiting for the job that refills it");
            }
        }
    }

    private Stream<TableName> withPartitions(TableName table) {
        return snapshot.shapeOf(table).relations().stream().map(Relation::name);
    }

    private long rowsOf(TableName part, Map<TableName, Long> counted) {
        return counted.getOrDefault(part, 0L) + requireNonNull(parts.get(part)).rows();
    }

    private Manifest describe(DumpOrder order, Folder folder, Source source, ListMultimap<TableName, Piece> slices) {
        return new Manifest(
                folder,
                source,
                order.requests(),
                order.copies().stream().map(table -> describe(table, slices)).toList(),
                order.drops(),
                List.of(),
                order.missed(),
                order.runs());
    }

    private TableDump describe(TableName table, ListMultimap<TableName, Piece> slices) {
        Shape shape = snapshot.shapeOf(table);
        return new TableDump(
                shape,
                shape.relations().stream()
                        .filter(Relation::holdsRows)
                        .map(leaf -> requireNonNull(parts.get(leaf.name())).plus(slices.get(leaf.name())))
                        .toList(),
                requireNonNull(snapshot.located().get(table)).oid());
    }
}
