package duet.sandbox;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import duet.model.Problem;
import duet.model.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Turns plans into running clusters without Greenplum's Python utilities. Every node is a copy of one initdb. */
final class ClusterBuilder {
    private static final Duration READY_LIMIT = Duration.ofMinutes(2);

    private ClusterBuilder() {}

    static void build(List<ClusterPlan> plans) {
        plans.get(0).superuser().create();
        Waiting.forAll(plans.stream().collect(groupingBy(ClusterPlan::bin)).values(), ClusterBuilder::buildAlike);
    }

    private static void buildAlike(List<ClusterPlan> plans) {
        for (ClusterPlan plan : plans) {

            plan.nodes().forEach(node -> Folders.create(node.folder()));
        }
        ClusterPlan first = plans.get(0);
        Path seed = first.coordinator().data();
        Tools.run(List.of(
                first.program("initdb"),
                "--pgdata=" + seed,
                "--username=" + Superuser.NAME,
                "--pwfile=" + first.superuser().passwordFile(),
                "--auth=md5",
                "--encoding=UTF8",
                "--locale=C",
                "-N"));
        Waiting.forAll(
                plans.subList(1, plans.size()),
                plan -> Folders.copy(seed, plan.coordinator().data()));
        Waiting.forAll(plans, ClusterBuilder::start);
    }

    private static void start(ClusterPlan plan) {
        Node coordinator = plan.coordinator();
        // Made before the segments are copied, because it must have the same OID on all of them.
        runAlone(plan, coordinator, "create database " + Sql.identifier(plan.database()));
        Waiting.forAll(plan.segments(), node -> Folders.copy(coordinator.data(), node.data()));
        Waiting.forAll(plan.nodes(), node -> NodeSettings.write(plan, node));
        if (plan.engine() == Engine.GREENPLUM) {
            runAlone(
                    plan,
                    coordinator,
                    plan.nodes().stream().map(ClusterBuilder::registration).collect(joining("\n")));
        }
        Waiting.forAll(
                plan.segments().stream().filter(node -> !node.mirror()).toList(), node -> startPrimary(plan, node));
        Waiting.forAll(
                plan.segments().stream().filter(Node::mirror).toList(),
                node -> new ServerProcess(plan.launch(node)).start());
        new ServerProcess(plan.launch(coordinator)).start();
        if (plan.segments().stream().anyMatch(Node::mirror) && !Waiting.until(READY_LIMIT, () -> mirrorsInSync(plan))) {
            throw Problem.FAILED.error(
                    "The mirrors of " + coordinator.name() + " did not catch up. See the logs in " + plan.folder());
        }
    }

    private static void startPrimary(ClusterPlan plan, Node node) {
        if (plan.segments().stream().anyMatch(Node::mirror)) {
            runAlone(
                    plan,
                    node,
                    "select pg_create_physical_replication_slot(" + Sql.literal(NodeSettings.MIRROR_SLOT) + ")");
        }
        new ServerProcess(plan.launch(node)).start();
    }

    private static String registration(Node node) {
        return "select gp_add_segment(%d::int2, %d::int2, '%3$s', '%3$s', 'n', 'u', %4$d, '%5$s', '%6$s', %7$s)"
                .formatted(
                        node.dbid(),
                        node.content(),
                        node.mirror() ? "m" : "p",
                        node.port(),
                        node.host(),
                        Loopback.ADDRESS,
                        Sql.literal(node.data().toString()));
    }

    /** Runs a statement a line in single-user mode, which is quicker than starting and stopping the node. */
    private static void runAlone(ClusterPlan plan, Node node, String statements) {
        List<String> command = new ArrayList<>(List.of(
                plan.program("postgres"),
                "--single",
                "-F",
                "-O",
                "-D",
                node.data().toString(),
                "--exit_on_error=on"));
        if (plan.engine() == Engine.GREENPLUM) {
            command.add(plan.isGreenplum6() ? "--gp_session_role=utility" : "--gp_role=utility");
            command.addAll(List.of("--gp_dbid=" + node.dbid(), "--gp_contentid=" + node.content()));
        }
        command.add("postgres");
        Tools.run(command, statements + "\n");
    }

    private static boolean mirrorsInSync(ClusterPlan plan) {
        try (Connection connection = new Endpoint(plan).connect();
                Statement statement = connection.createStatement()) {
            statement.setQueryTimeout((int) READY_LIMIT.toSeconds());
            statement.execute("select gp_request_fts_probe_scan()");
            try (ResultSet behind = statement.executeQuery(
                    "select 1 from gp_segment_configuration where content >= 0 and mode <> 's'")) {
                return !behind.next();
            }
        } catch (SQLException e) {
            throw Problem.FAILED.error(
                    "cannot probe the mirrors of " + plan.coordinator().name() + ": " + e.getMessage(), e);
        }
    }
}
