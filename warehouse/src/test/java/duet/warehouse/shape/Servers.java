package duet.warehouse.shape;

import static java.util.stream.Collectors.joining;

import duet.model.TableName;
import duet.model.shape.Shape;
import duet.sandbox.Cluster;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.warehouse.Database;
import duet.warehouse.Session;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One cluster of each installed engine, shared by this package's tests and ended with the JVM. */
final class Servers {
    private static final Map<Engine, Cluster> RUNNING = new EnumMap<>(Engine.class);

    private Servers() {}

    static Stream<Engine> installed() {
        return Arrays.stream(Engine.values()).filter(Engine::installed);
    }

    static synchronized Session connect(Engine engine) {
        Endpoint at = RUNNING.computeIfAbsent(engine, Cluster::start).endpoint();
        return new Database("site", at.host(), at.port(), at.database(), at.user(), at.password(), Map.of())
                .connect("test");
    }

    /** A session in a new, empty schema s. */
    static Session fresh(Engine engine) {
        Session session = connect(engine);
        session.execute("drop schema if exists s cascade; create schema s");
        return session;
    }

    static List<TableName> names(String... names) {
        return Arrays.stream(names).map(TableName::parse).toList();
    }

    static List<Shape> read(Session session, String... names) {
        session.beginRepeatableRead();
        try {
            return ShapeReader.read(session, names(names));
        } finally {
            session.rollback();
        }
    }

    /** A table s.p with one leaf for each number below the given one. */
    static String partitioned(Engine engine, int leaves) {
        String table = "create table s.p (id int, n int, v text) ";
        return engine == Engine.GREENPLUM
                ? table + "distributed by (id) partition by range (n) (start (0) end (" + leaves + ") every (1))"
                : table + "partition by list (n)"
                        + IntStream.range(0, leaves)
                                .mapToObj(
                                        n -> "; create table s.p_" + n + " partition of s.p for values in (" + n + ")")
                                .collect(joining());
    }
}
