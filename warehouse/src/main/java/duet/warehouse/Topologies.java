package duet.warehouse;

import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import duet.model.Problem;
import duet.model.Topology;
import duet.model.Units;
import duet.warehouse.dialect.Capability;
import duet.warehouse.dialect.Phrase;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads which hosts act for a site now. A mirror's takeover changes that at any time. */
public final class Topologies {
    private record Node(int content, String host, int port, String role, String status) {}

    private Topologies() {}

    public static Topology read(Session session) {
        return readLater(session).get();
    }

    /** Asks along with the next statement. */
    public static Supplier<Topology> readLater(Session session) {
        Supplier<List<Node>> nodes = nodesLater(session);
        return () -> {
            List<String> hosts = nodes.get().stream()
                    .filter(node -> node.role().equals("p"))
                    .map(Node::host)
                    .toList();
            return hosts.isEmpty()
                    ? new Topology(session.database().host(), List.of())
                    : new Topology(hosts.get(0), hosts.subList(1, hosts.size()));
        };
    }

    /** Every host that may act for each content id, mirrors' and the standby coordinator's too. */
    public static SetMultimap<Integer, String> possibleHosts(Session session) {
        SetMultimap<Integer, String> hosts = TreeMultimap.create();
        nodes(session).forEach(node -> hosts.put(node.content(), node.host()));
        if (hosts.isEmpty()) {
            hosts.put(Topology.COORDINATOR, session.database().host());
        }
        return hosts;
    }

    public static boolean hasSegments(Session session) {
        return session.has(Capability.SEGMENTS);
    }

    /** Throws if a segment or a mirror is marked as down. */
    public static void requireAllUp(Session session) {
        List<String> down = nodes(session)
                .filter(node -> node.status().equals("d"))
                .map(node -> "segment " + node.content() + " on " + node.host() + ":" + node.port())
                .toList();
        if (!down.isEmpty()) {
            throw Problem.UNAVAILABLE.error(session.label() + " has marked as down: " + Units.some(down));
        }
    }

    /** None for a server that stands alone. */
    private static Stream<Node> nodes(Session session) {
        return nodesLater(session).get().stream();
    }

    private static Supplier<List<Node>> nodesLater(Session session) {
        return session.later(
                session.sql(Phrase.NODES),
                row -> new Node(row.getInt(1), row.getString(2), row.getInt(3), row.getString(4), row.getString(5)));
    }
}
