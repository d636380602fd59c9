package duet.transport;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.InstallationId;
import duet.model.Threads;
import duet.transport.rpc.Peer;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The running agents of one site, which all its databases share. Each is started when first needed, and again after it is lost. */
public final class Fleet {
    private final String site;
    private final SiteHosts hosts;
    private final AgentLauncher launcher;
    private final Map<String, CompletableFuture<Peer>> byHost = new HashMap<>();

    public Fleet(String site, SiteHosts hosts, AgentLauncher launcher) {
        this.site = site;
        this.hosts = hosts;
        this.launcher = launcher;
    }

    String site() {
        return site;
    }

    SiteHosts hosts() {
        return hosts;
    }

    @CanIgnoreReturnValue
    <T> T run(String host, AgentLauncher.Errand<T> errand) {
        return launcher.run(site, hosts, host, errand);
    }

    synchronized Set<String> running() {
        return Set.copyOf(Maps.filterValues(byHost, agent -> agent.isDone() && !isLost(agent))
                .keySet());
    }

    synchronized CompletableFuture<Peer> on(String host, Supplier<InstallationId> identity) {
        CompletableFuture<Peer> agent = byHost.get(host);
        if (agent == null || isLost(agent)) {
            agent = Threads.supply("launch " + host, () -> launcher.launch(site, hosts, host, identity.get()));
            byHost.put(host, agent);
        }
        return agent;
    }

    synchronized void stop() {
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
