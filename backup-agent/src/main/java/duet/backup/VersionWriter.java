package duet.backup;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Streams;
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
import duet.model.shape.Shape;
import duet.warehouse.Session;
import duet.warehouse.Turns;
import duet.warehouse.change.Fingerprints;
import duet.warehouse.change.Physical;
import duet.warehouse.change.Snapshot;
import duet.warehouse.shape.DependentViews;
import duet.warehouse.site.RequestQueue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The rest of a dump's transaction: copies what has changed, commits, and describes the result. */
final class VersionWriter {
    private final Session session;
    private final Snapshot snapshot;
    private final RowDump rows;
    private final long smallTableBytes;
    private final Map<TableName, Part> reused = new HashMap<>();

    VersionWriter(Session session, Snapshot snapshot, RowDump rows, long smallTableBytes) {
        this.session = session;
        this.snapshot = snapshot;
        this.rows = rows;
        this.smallTableBytes = smallTableBytes;
    }

    List<Manifest> write(JobId job, long epoch, List<DumpOrder> orders, Source source) {
        List<Folder> folders = session.list(
                "select nextval('duet.version_sequence') from generate_series(1, ?)",
                row -> new Folder(new VersionId(epoch, row.getLong(1)), job),
                orders.size());
        Map<TableName, String> fingerprints =
                Fingerprints.of(session, snapshot.stored().values());
        Streams.forEachPair(orders.stream(), folders.stream(), (order, folder) -> plan(order, folder, fingerprints));
        refuseHalfBuilt(orders, rows.copy());
        session.commit();
        Turns.release(session);

        ListMultimap<TableName, Slice> slices = rows.slices();
        // Most tables have no views, which one query for all of them shows.
        boolean anyViews = orders.size() == 1
                || !DependentViews.read(session, snapshot.shapes().keySet()).isEmpty();
        return Streams.zip(
                        orders.stream(),
                        folders.stream(),
                        (order, folder) -> new Manifest(
                                Manifest.FORMAT,
                                folder,
                                source,
                                order.requests(),
                                order.copies().stream()
                                        .map(table -> describe(table, fingerprints, slices))
                                        .toList(),
                                order.drops(),
                                anyViews ? DependentViews.read(session, order.copies()) : List.of(),
                                order.missed()))
                .toList();
    }

    private void plan(DumpOrder order, Folder folder, Map<TableName, String> fingerprints) {
        for (TableName table : order.copies()) {
            for (Physical part : snapshot.partsOf(table)) {
                Part earlier = order.reusable()
                        .get(fingerprints.getOrDefault(part.table().name(), ""));
                if (earlier == null) {
                    rows.add(table, part, folder, smallTableBytes);
                } else {
                    reused.put(part.table().name(), earlier);
                }
            }
        }
    }

    /** An empty table that was truncated or replaced after its newest request is the next ETL job's work in progress. */
    private void refuseHalfBuilt(List<DumpOrder> orders, Map<TableName, Long> counted) {
        List<TableName> empty = orders.stream()
                .filter(DumpOrder::awaitsRefill)
                .flatMap(order -> order.copies().stream())
                .filter(table -> {
                    List<Physical> parts = snapshot.partsOf(table);
                    return !parts.isEmpty()
                            && parts.stream()
                                    .allMatch(part -> rowsOf(part.table().name(), counted) == 0);
                })
                .toList();
        if (!empty.isEmpty()) {
            for (TableName table : RequestQueue.replacedSince(session, empty)) {
                throw Problem.REBUILDING.error(
                        table, "it was emptied after its request; waiting for the job that refills it");
            }
        }
    }

    private long rowsOf(TableName part, Map<TableName, Long> counted) {
        Part earlier = reused.get(part);
        return counted.getOrDefault(part, 0L) + (earlier == null ? 0 : earlier.rows());
    }

    private TableDump describe(
            TableName table, Map<TableName, String> fingerprints, ListMultimap<TableName, Slice> slices) {
        Shape shape = snapshot.shapeOf(table);
        return new TableDump(
                shape,
                shape.storedTables().stream()
                        .map(stored -> {
                            Part earlier = reused.get(stored.name());
                            return new Part(
                                    stored.name(),
                                    stored.columns(),
                                    fingerprints.get(stored.name()),
                                    earlier == null ? slices.get(stored.name()) : earlier.slices());
                        })
                        .toList());
    }
}
