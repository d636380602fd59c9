package duet.warehouse;

import duet.model.Topology;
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
}
