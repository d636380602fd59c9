package duet.sites;

import duet.config.SiteConfig;
import duet.model.Problem;
import duet.model.Topology;
import duet.restore.Restore;
import duet.transport.Agents;
import duet.warehouse.SessionPool;
import duet.warehouse.Topologies;
import duet.warehouse.site.SiteRecord;

/** One site's sessions and agents, both opened when first used. */
public record Site(SiteConfig config, SessionPool sessions, Agents agents) {
    public String name() {
        return config.name();
    }

    public Topology topology() {
        return sessions.call(Topologies::read);
    }

    public SiteRecord record() {
        return sessions.call(session -> SiteRecord.find(session, name()))
                .orElseThrow(() -> Problem.USAGE.error("Duet is not installed in site " + name() + ". Run: duet init"));
    }

    public Restore restore() {
        return new Restore(sessions, agents);
    }
}
