package duet.transport;

import com.google.common.collect.Maps;
import duet.model.InstallationId;
import duet.model.Problem;
import duet.model.Threads;
import duet.transport.host.SpoolSettings;
import duet.transport.rpc.Peer;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The agents of one site. Each is started when first needed, and again after it is lost. */
public final class Agents implements AutoCloseable {
    private final String site;
    private final SiteHosts hosts;
    private final AgentLauncher launcher;
    private final Supplier<InstallationId> identity;
    private final Map<String, CompletableFuture<Peer>> byHost = new HashMap<>();
    private boolean closed;

    /** {@code identity} is asked at each start. */
    public Agents(String site, SiteHosts hosts, AgentLauncher launcher, Supplier<InstallationId> identity) {
        this.identity = identity;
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

    /** What messages call a host's spool. */
    public String spoolOn(String host) {
        return AgentLauncher.spoolLabel(site, hosts, host);
    }

    /** Starts no agent, and changes nothing. */
    public InstallationId spoolOwner(String host) {
        return launcher.run(site, hosts, host, connection -> SpoolOwner.read(connection, spool()));
    }

    /** Replaces any other owner. */
    public void giveSpool(String host, InstallationId owner) {
        launcher.run(site, hosts, host, connection -> SpoolOwner.replace(connection, spool(), owner));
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
            agent = Threads.supply("launch " + host, () -> launcher.launch(site, hosts, host, identity.get()));
            byHost.put(host, agent);
        }
        return agent;
    }

    @Override
    public synchronized void close() {
        closed = true;
        stop();
    }

    /** Ends those that run. Each starts again when it is next needed. */
    public synchronized void stop() {
        for (CompletableFuture<Peer> agent : byHost.values()) {
            agent.thenAccept(Peer::close);
        }
        byHost.clear();
    }

    private static boolean isLost(CompletableFuture<Peer> agent) {
        return agent.isCompletedExceptionally()
                || (agent.isDone() && agent.join().ended().isDone());
    }
}
