package duet.sandbox;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/** One database cluster with no sshd, for tests that need only SQL. It ends with the JVM at the latest. */
public final class Cluster implements AutoCloseable {
    private final ClusterPlan plan;
    private final List<ServerProcess> servers;

    private Cluster(ClusterPlan plan) {
        this.plan = plan;
        this.servers =
                plan.nodes().stream().map(plan::launch).map(ServerProcess::new).toList();
    }

    public static Cluster start(Engine engine) {
        return start(engine, 2);
    }

    /** Starts a cluster in a temporary folder, which {@link #close} deletes. PostgreSQL ignores the segments. */
    public static Cluster start(Engine engine, int segments) {
        SandboxOptions options = SandboxOptions.of(engine).withSegments(segments, segments);
        Path dir = Folders.claim(Path.of(System.getProperty("java.io.tmpdir"), "duet-cluster-" + UUID.randomUUID()));
        Cluster cluster = new Cluster(ClusterPlan.of(dir, "cluster", Layout.WAREHOUSE, options, segments));
        Runtime.getRuntime().addShutdownHook(new Thread(cluster::close));
        cluster.plan.makeFolders();
        ClusterBuilder.build(List.of(cluster.plan));
        return cluster;
    }

    public Endpoint endpoint() {
        return new Endpoint(plan);
    }

    /** The coordinator, then the segments. */
    public List<ServerProcess> servers() {
        return servers;
    }

    @Override
    public void close() {
        Waiting.forAll(servers, ServerProcess::discard);
        Folders.delete(requireNonNull(plan.folder().getParent()));
    }
}
