package duet.warehouse.shape;

import static org.assertj.core.api.Assertions.assertThat;

import duet.model.Json;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.sandbox.Cluster;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.warehouse.Database;
import duet.warehouse.Session;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.sql.Connection;
import java.util.List;
import java.util.Map;

/** A primary and a standby, with tables copied between them through this package's API alone. */
final class TwoSites implements AutoCloseable {
    final Cluster primary;
    final Cluster standby;

    TwoSites(Engine engine) {
        primary = Cluster.start(engine, 2);
        standby = Cluster.start(engine, 3);
        try (Session session = connect(standby)) {
            session.execute(
                    "create schema duet; create table duet.saved_views (view_name text, definition text, reason text)");
        }
    }

    static Session connect(Cluster cluster) {
        Endpoint at = cluster.endpoint();
        return new Database("site", at.host(), at.port(), at.database(), at.user(), at.password(), Map.of())
                .connect("test");
    }

    ReshapeOutcome copy(List<TableName> tables, List<TableName> drops) throws Exception {
        try (Session from = connect(primary);
                Session to = connect(standby)) {
            from.beginRepeatableRead();
            List<Shape> read = ShapeReader.read(from, tables);
            from.commit();
            List<Shape> shapes = read.stream()
                    .map(shape -> Json.read(Json.write(shape), Shape.class))
                    .toList();
            assertThat(shapes).isEqualTo(read);
            List<Shape> views = DependentViews.read(from, tables);
            to.begin();
            to.execute("set local session_replication_role = replica");
            Reshaping reshaping = Reshaper.begin(to, shapes, drops, views);
            for (Shape shape : shapes) {
                for (StoredTable table : shape.storedTables()) {
                    if (table.storage() != Storage.MATERIALIZED_VIEW) {
                        to.execute("delete from only " + table.name().sql());
                    }
                    reshaping.load(table, into -> pipe(from, to, table, into));
                }
            }
            ReshapeOutcome outcome = reshaping.finish();
            to.commit();
            return outcome;
        }
    }

    private static void pipe(Session from, Session to, StoredTable table, TableName into) {
        String columns = Sql.identifiers(table.columns());
        try {
            ByteArrayOutputStream rows = new ByteArrayOutputStream();
            api(from)
                    .copyOut(
                            "copy (select " + columns + " from only "
                                    + table.name().sql() + ") to stdout",
                            rows);
            api(to).copyIn(
                            "copy " + into.sql() + (columns.isEmpty() ? "" : " (" + columns + ")") + " from stdin",
                            new ByteArrayInputStream(rows.toByteArray()));
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    private static org.postgresql.copy.CopyManager api(Session session) throws Exception {
        var field = Session.class.getDeclaredField("connection");
        field.setAccessible(true);
        return ((Connection) field.get(session))
                .unwrap(org.postgresql.PGConnection.class)
                .getCopyAPI();
    }

    @Override
    public void close() {
        primary.close();
        standby.close();
    }
}
