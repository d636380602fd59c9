package duet.warehouse;

import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import duet.model.Problem;
import duet.model.Topology;
import duet.model.Units;
import java.util.List;

/** Reads which hosts act for a site now. A mirror's takeover changes that at any time. */
public final class Topologies {
    private Topologies() {}

    public static Topology read(Session session) {
        if (!session.dialect().hasSegments()) {
            return new Topology(session.host(), List.of());
        }
        List<String> hosts = session.list(
                "select hostname from gp_segment_configuration where role = 'p' order by content",
                row -> row.getString(1));
        return new Topology(hosts.get(0), hosts.subList(1, hosts.size()));
    }

    /** Every host that may act for each content id, mirrors' and the standby coordinator's too. */
    public static SetMultimap<Integer, String> possibleHosts(Session session) {
        SetMultimap<Integer, String> hosts = TreeMultimap.create();
        if (session.dialect().hasSegments()) {
            session.forEach(
                    "select content, hostname from gp_segment_configuration",
                    row -> hosts.put(row.getInt(1), row.getString(2)));
        } else {
            hosts.put(Topology.COORDINATOR, session.host());
        }
        return hosts;
    }

    /** Throws if a segment or a mirror is marked as down. */
    public static void requireAllUp(Session session) {
        List<String> down = session.dialect().hasSegments()
                ? session.list(
                        "select concat('segment ', content, ' on ', hostname, ':', port) from gp_segment_configuration where status = 'd' order by content",
                        row -> row.getString(1))
                : List.of();
        if (!down.isEmpty()) {
            throw Problem.UNAVAILABLE.error(session.label() + " has marked as down: " + Units.some(down));
        }
    }
}
