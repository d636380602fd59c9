package duet.backup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Streams;
import duet.model.Cut;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.Manifest;
import duet.model.Part;
import duet.model.Problem;
import duet.model.Slice;
import duet.model.Source;
import duet.model.TableDump;
import duet.model.TableName;
import duet.model.VersionId;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.Session;
import duet.warehouse.Turns;
import duet.warehouse.change.Fingerprints;
import duet.warehouse.change.Physical;
import duet.warehouse.change.Snapshot;
import duet.warehouse.change.TypeStamps;
import duet.warehouse.shape.DependentViews;
import duet.warehouse.site.RequestQueue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rest of a dump's transaction: copies what has changed, commits, and describes the result. */
final class VersionWriter {
    private final Session session;
    private final Snapshot snapshot;
    private final RowDump rows;
    private final Map<TableName, Map<Integer, List<String>>> marks = new HashMap<>();
    private final Map<TableName, String> makeUps = new HashMap<>();
    private final TypeStamps types;
    private final Map<TableName, Part> reused = new HashMap<>();

    VersionWriter(Session session, Snapshot snapshot, RowDump rows) {
        this.session = session;
        this.snapshot = snapshot;
        this.rows = rows;
        types = new TypeStamps(session);
    }

    List<Manifest> write(JobId job, long epoch, List<DumpOrder> orders, Source source, @Nullable Onlooker onlooker) {
        List<Folder> folders = session.list(
                "select nextval('duet.version_sequence') from generate_series(1, ?)",
                row -> new Folder(new VersionId(epoch, row.getLong(1)), job),
                orders.size());
        Map<TableName, String> fingerprints =
                Fingerprints.of(session, snapshot.stored().values());
        Streams.forEachPair(orders.stream(), folders.stream(), (order, folder) -> plan(order, folder, fingerprints));
        Consumer<Cut> onCut = null;
        if (onlooker != null && rows.isWorthAnnouncing()) {
            onlooker.planned(describe(orders.get(0), folders.get(0), source, fingerprints, rows.outline()));
            onCut = onlooker::cut;
        }
        refuseHalfBuilt(orders, rows.copy(onCut));
        session.commit();
        Turns.release(session);

        ListMultimap<TableName, Slice> slices = rows.slices();
        // Most tables have no views, which one query for all of them shows.
        boolean anyViews = orders.size() == 1
                || !DependentViews.read(session, snapshot.shapes().keySet()).isEmpty();
        return Streams.zip(
                        orders.stream(),
                        folders.stream(),
                        (order, folder) -> describe(order, folder, source, fingerprints, slices)
                                .withViews(anyViews ? DependentViews.read(session, order.copies()) : List.of()))
                .toList();
    }

    private void plan(DumpOrder order, Folder folder, Map<TableName, String> fingerprints) {
        for (TableName table : order.copies()) {
            snapshot.partsOf(table)
                    .forEach(part -> plan(
                            order,
                            table,
                            part,
                            folder,
                            fingerprints.get(part.table().name())));
        }
    }

    private void plan(DumpOrder order, TableName table, Physical part, Folder folder, @Nullable String fingerprint) {
        TableName name = part.table().name();
        Optional.ofNullable(types.makeUpOf(part)).ifPresent(digest -> makeUps.put(name, digest));
        Part unchanged = fingerprint == null ? null : order.reusable().get(fingerprint);
        if (unchanged != null) {
            reused.put(name, unchanged);
            Optional.ofNullable(unchanged.marks()).ifPresent(earlier -> marks.put(name, earlier));
            return;
        }
        Optional<Appends.Scan> scan = fingerprint == null
                        || !rows.goesOnSegments(part)
                        || part.reader().hasCode()
                ? Optional.empty()
                : Appends.scan(
                        session,
                        part,
                        fingerprint,
                        order.mayAppend() ? order.reusable().values() : List.of());
        scan.ifPresent(found -> marks.put(name, found.marks()));
        scan.map(Appends.Scan::base).ifPresent(base -> reused.put(name, base));
        rows.add(table, part, folder, scan.map(Appends.Scan::filter).orElse(null));
    }

    /** An empty table that was truncated or replaced after its newest request is the next ETL job's work in progress. */
    private void refuseHalfBuilt(List<DumpOrder> orders, Map<TableName, Long> counted) {
        List<TableName> empty = orders.stream()
                .flatMap(order -> order.awaitingRefill().stream())
                .filter(table -> {
                    List<Physical> parts = snapshot.partsOf(table);
                    return !parts.isEmpty()
                            && parts.stream()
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
        Part earlier = reused.get(part);
        return counted.getOrDefault(part, 0L) + (earlier == null ? 0 : earlier.rows());
    }

    private Manifest describe(
            DumpOrder order,
            Folder folder,
            Source source,
            Map<TableName, String> fingerprints,
            ListMultimap<TableName, Slice> slices) {
        return new Manifest(
                Manifest.FORMAT,
                folder,
                source,
                order.requests(),
                order.copies().stream()
                        .map(table -> describe(table, fingerprints, slices))
                        .toList(),
                order.drops(),
                List.of(),
                order.missed());
    }

    private TableDump describe(
            TableName table, Map<TableName, String> fingerprints, ListMultimap<TableName, Slice> slices) {
        Shape shape = snapshot.shapeOf(table);
        return new TableDump(
                shape,
                shape.storedTables().stream()
                        .map(stored -> {
                            TableName name = stored.name();
                            Stream<Slice> earlier =
                                    Stream.ofNullable(reused.get(name)).flatMap(part -> part.slices().stream());
                            return new Part(
                                    name,
                                    stored.columns(),
                                    fingerprints.get(name),
                                    makeUps.get(name),
                                    marks.get(name),
                                    Stream.concat(earlier, slices.get(name).stream())
                                            .toList());
                        })
                        .toList(),
                requireNonNull(snapshot.located().get(table)).oid());
    }
}
