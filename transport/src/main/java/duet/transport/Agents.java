package duet.transport;

import duet.model.InstallationId;
import duet.model.Problem;
import duet.transport.host.SpoolSettings;
import duet.transport.rpc.Peer;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One database's use of a site's agents. */
public final class Agents implements AutoCloseable {
    private final Fleet fleet;
    private final String database;
    private final Supplier<InstallationId> identity;
    private boolean used;
    private boolean closed;

    /**
     * @param database empty unless it is a further one
     * @param identity asked at each agent's start
     */
    public Agents(Fleet fleet, String database, Supplier<InstallationId> identity) {
        this.fleet = fleet;
        this.database = database;
        this.identity = identity;
    }

    public String site() {
        return fleet.site();
    }

    public SpoolSettings spool() {
        return hosts().spool();
    }

    /** The hosts whose agents run now. */
    public Set<String> running() {
        return fleet.running();
    }

    /** Starts these hosts' agents without waiting for them. */
    public void prepare(Collection<String> hosts) {
        hosts.forEach(this::on);
    }

    /** What messages call a host's spool. */
    public String spoolOn(String host) {
        return AgentLauncher.spoolLabel(site(), hosts(), host);
    }

    /** Starts no agent, and changes nothing. */
    public InstallationId spoolOwner(String host) {
        return fleet.run(host, connection -> SpoolOwner.read(connection, spool()));
    }

    /** Replaces any other owner. */
    public void giveSpool(String host, InstallationId owner) {
        fleet.run(host, connection -> SpoolOwner.replace(connection, spool(), owner));
    }

    SiteHosts hosts() {
        return fleet.hosts();
    }

    String database() {
        return database;
    }

    synchronized CompletableFuture<Peer> on(String host) {
        if (closed) {
            throw Problem.UNAVAILABLE.error("Duet is stopping");
        }
        used = true;
        return fleet.on(host, identity);
    }

    /** Only an agent's end stops all the work that it was given. The other databases' jobs are then repeated. */
    @Override
    public synchronized void close() {
        closed = true;
        if (used) {
            stop();
        }
    }

    /** Ends those that run. Each starts again when it is next needed. */
    public void stop() {
        fleet.stop();
    }
}
