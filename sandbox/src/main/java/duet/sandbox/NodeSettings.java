package duet.sandbox;

import java.util.List;

/** Writes a node's configuration files. Durability and memory stay at the defaults, since benchmarks run here. */
final class NodeSettings {
    /** The data folder, by a name that fits the short limit on a socket's path however deep the sandbox lies. */
    static final String SOCKET_FOLDER = "/proc/self/cwd";

    static final String MIRROR_SLOT = "internal_wal_replication_slot";

    private NodeSettings() {}

    static void write(ClusterPlan plan, Node node) {
        // The lock table has room for one transaction that rebuilds a table of 5,000 leaves.
        set(node, "postgresql.conf", """
                listen_addresses = '%s'
                port = %d
                unix_socket_directories = '%s'
                logging_collector = off
                max_connections = %d
                max_prepared_transactions = 100
                max_locks_per_transaction = %d
                """.formatted(
                        Loopback.ADDRESS,
                        node.port(),
                        SOCKET_FOLDER,
                        node.isCoordinator() ? 100 : 300,
                        node.isCoordinator() ? 1024 : 512));
        if (plan.engine() == Engine.GREENPLUM) {
            set(node, "postgresql.conf", "gp_contentid = " + node.content());
            set(node, "internal.auto.conf", "gp_dbid = " + node.dbid());
            keepInterconnectOnLoopback(plan, node);
        }
        if (plan.nodes().stream().anyMatch(Node::mirror)) {
            mirror(plan, node);
        }
    }

    /** Early releases of Greenplum 6 lack the setting, and would not start with it. */
    private static void keepInterconnectOnLoopback(ClusterPlan plan, Node node) {
        String setting = "gp_interconnect_address_type";
        List<String> show = List.of(plan.program("postgres"), "-D", node.data().toString(), "-C", setting);
        if (Tools.status(Account.command(show)) == 0) {
            set(node, "postgresql.conf", setting + " = unicast");
        }
    }

    private static void mirror(ClusterPlan plan, Node node) {
        set(node, "pg_hba.conf", "host replication " + Superuser.NAME + " 127.0.0.1/32 md5");
        if (node.isCoordinator()) {
            // The shortest that the server allows. A test need not wait a minute for a mirror to take over.
            set(node, "postgresql.conf", "gp_fts_probe_interval = 10");
        }
        if (!node.mirror()) {
            return;
        }
        String source = """
                primary_conninfo = 'host=%s port=%d user=%s application_name=gp_walreceiver'
                primary_slot_name = '%s'
                """.formatted(
                        Loopback.ADDRESS, plan.segments().get(node.content()).port(), Superuser.NAME, MIRROR_SLOT);
        if (plan.isGreenplum6()) {
            set(node, "recovery.conf", source + "standby_mode = on");
        } else {
            set(node, "postgresql.auto.conf", source);
            set(node, "standby.signal", "");
        }
    }

    private static void set(Node node, String file, String lines) {
        Folders.append(node.data().resolve(file), "\n" + lines + "\n");
    }
}
