package duet.transport;

import com.google.common.collect.Maps;
import duet.model.Problem;
import duet.model.Threads;
import duet.transport.host.SpoolSettings;
import duet.transport.rpc.Peer;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The agents of one site. Each is started when first needed, and again after it is lost. */
public final class Agents implements AutoCloseable {
    private final String site;
    private final SiteHosts hosts;
    private final AgentLauncher launcher;
    private final Map<String, CompletableFuture<Peer>> byHost = new HashMap<>();
    private boolean closed;

    public Agents(String site, SiteHosts hosts, AgentLauncher launcher) {
        this.site = site;
        this.hosts = hosts;
        this.launcher = launcher;
    }

    public String site() {
        return site;
    }

    public SpoolSettings spool() {
        return hosts.spool();
    }

    /** The hosts whose agents run now. */
    public synchronized Set<String> running() {
        return Set.copyOf(Maps.filterValues(byHost, agent -> agent.isDone() && !isLost(agent))
                .keySet());
    }

    /** Starts these hosts' agents without waiting for them. */
    public void prepare(Collection<String> hosts) {
        hosts.forEach(this::on);
    }

    SiteHosts hosts() {
        return hosts;
    }

    synchronized CompletableFuture<Peer> on(String host) {
        if (closed) {
            throw Problem.UNAVAILABLE.error("Duet is stopping");
        }
        CompletableFuture<Peer> agent = byHost.get(host);
        if (agent == null || isLost(agent)) {
            agent = Threads.supply("launch " + host, () -> launcher.launch(site, hosts, host));
            byHost.put(host, agent);
        }
        return agent;
    }

    @Override
    public synchronized void close() {
        closed = true;
        for (CompletableFuture<Peer> agent : byHost.values()) {
            agent.thenAccept(Peer::close);
        }
    }

    private static boolean isLost(CompletableFuture<Peer> agent) {
        return agent.isCompletedExceptionally()
                || (agent.isDone() && agent.join().ended().isDone());
    }
}
