package duet.warehouse.change;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import duet.model.DuetException;
import duet.model.Evidence;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.model.shape.StoredTable;
import duet.warehouse.Cells;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.Unreadable;
import duet.warehouse.dialect.Phrase;
import duet.warehouse.shape.ShapeReader;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The start of a reading transaction: tables locked, and only then a snapshot, in which their shapes are read. */
public record Snapshot(
        Instant takenAt,
        Map<TableName, Located> located,
        Map<TableName, Shape> shapes,
        Map<TableName, Physical> stored) {
    /** A snapshot taken before the locks would see a table that was truncated and refilled meanwhile as empty. */
    public static Snapshot take(Session session, Map<TableName, Located> tables) {
        session.beginRepeatableRead();
        lock(session, tables);
        return read(session, start(session), tables);
    }

    /**
     * For fingerprints alone, each of which is true of some moment. On Greenplum a lasting snapshot would keep VACUUM from
     * compacting any append-optimized table.
     */
    public static Snapshot glance(Session session, Map<TableName, Located> tables) {
        session.begin();
        lock(session, tables);
        return read(session, start(session), tables);
    }

    static void lock(Session session, Map<TableName, Located> tables) {
        // Well under the deadlock time-out, so that ETL is never found waiting for a dump that waits for it.
        session.defer("set local lock_timeout = '5ms'");
        try {
            Located.lock(session, tables, "access share mode nowait");
            session.flush();
        } catch (DuetException e) {
            throw e.problem() == Problem.MISSING_PREREQUISITE ? Problem.BUSY.error("a table is being replaced", e) : e;
        }
    }

    /**
     * A segment's COPY keeps the snapshot of the first query that reaches it. One that set_config sends there brings no
     * distributed snapshot, so each segment would take its own, and might see its half of a later transaction.
     */
    static Instant start(Session session) {
        return session.one(
                "select statement_timestamp()" + session.sql(Phrase.REACH_SEGMENTS), row -> Cells.instant(row, 1));
    }

    static Snapshot read(Session session, Instant takenAt, Map<TableName, Located> tables) {
        Map<TableName, Located> visible = Located.find(session, tables.keySet());
        Map<TableName, Shape> shapes = Maps.uniqueIndex(shapesOf(session, tables.keySet()), Shape::name);
        tables.forEach((name, locked) -> {
            if (!locked.equals(visible.get(name))) {
                throw Problem.BUSY.error(name, "it is being replaced");
            }
            if (!shapes.containsKey(name)) {
                throw Problem.REFUSED.error(name, "it is not a kind of relation that Duet copies");
            }
        });
        List<StoredTable> stored = shapes.values().stream()
                .flatMap(shape -> shape.storedTables().stream())
                .distinct()
                .toList();
        return new Snapshot(takenAt, visible, shapes, Physical.read(session, stored));
    }

    /** Of several tables, the one at fault is found by reading them apart. */
    private static List<Shape> shapesOf(Session session, Set<TableName> tables) {
        try {
            return ShapeReader.read(session, tables);
        } catch (DuetException e) {
            throw Unreadable.caused(e)
                    ? Problem.REFUSED.error(Unreadable.TEXT, e.getCause()).aboutTheOnly(tables)
                    : e;
        }
    }

    public Shape shapeOf(TableName table) {
        return requireNonNull(shapes.get(table));
    }

    public List<Physical> partsOf(TableName table) {
        return shapeOf(table).storedTables().stream()
                .map(part -> requireNonNull(stored.get(part.name())))
                .toList();
    }

    public Evidence evidenceOf(TableName table, Map<TableName, String> fingerprints) {
        Shape shape = shapeOf(table);
        return Evidence.of(
                Evidence.digestOf(shape), shape.storedTables().stream().map(part -> fingerprints.get(part.name())));
    }

    public long bytes() {
        return Physical.bytes(stored.values());
    }
}
