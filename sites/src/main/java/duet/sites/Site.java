package duet.sites;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.backup.Backup;
import duet.config.SiteConfig;
import duet.config.Timeouts;
import duet.formats.heaps.Baselines;
import duet.model.InstallationId;
import duet.model.JobId;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Topology;
import duet.restore.Restore;
import duet.transport.Agents;
import duet.transport.Job;
import duet.transport.host.Jobs;
import duet.warehouse.Session;
import duet.warehouse.SessionPool;
import duet.warehouse.Topologies;
import duet.warehouse.site.SiteOwner;
import duet.warehouse.site.SiteRecord;
import duet.warehouse.site.SiteSchema;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One site's sessions and agents, both opened when first used.
 *
 * @param isHome whether this is its home database, which speaks for the cluster's roles and spools
 */
public record Site(
        SiteConfig config,
        SessionPool sessions,
        Agents agents,
        Membership membership,
        long smallTableBytes,
        Function<TableName, Optional<String>> whyRows,
        Timeouts timeouts,
        boolean isHome) {
    public String name() {
        return config.name();
    }

    public Topology topology() {
        return sessions.call(Topologies::read);
    }

    /** All that may have to run an agent. Greenplum's catalog names its standby coordinator itself. */
    public Set<String> possibleHosts() {
        return sessions.call(session -> {
            Set<String> hosts = new TreeSet<>(Topologies.possibleHosts(session).values());
            if (!Topologies.hasSegments(session)) {
                hosts.add(config.database().host());
                config.database().replicas().forEach(replica -> hosts.add(replica.getHost()));
            }
            return hosts;
        });
    }

    /** Throws unless Duet is installed, for this installation. */
    @CanIgnoreReturnValue
    public SiteRecord record() {
        return admit(standing());
    }

    public InstallationId identity() {
        return membership.of(config, sessions);
    }

    /** Brings its duet schema up to this release, and gives it an installation's id unless it has one. */
    public void upgrade(InstallationId installation) {
        sessions.run(session -> {
            SiteSchema.upgrade(session);
            if (SiteOwner.find(session).isEmpty()) {
                new SiteOwner(
                                requireNonNull(installation.id()),
                                config.database().name())
                        .claim(session);
            }
        });
        record();
    }

    Optional<Standing> standing() {
        return Standing.find(sessions, name());
    }

    SiteRecord admit(Optional<Standing> standing) {
        return membership.admit(
                config,
                standing.orElseThrow(
                        () -> Problem.USAGE.error("Duet is not installed in site " + name() + ". Run: duet init")));
    }

    public Job newJob() {
        return new Job(JobId.random(), timeouts.job());
    }

    /** A job that only finds out whether something works. */
    public Job newProbe() {
        return new Job(JobId.random(), timeouts.silence().multipliedBy(3));
    }

    public Restore restore() {
        return new Restore(sessions, agents, smallTableBytes);
    }

    public Backup backup() {
        return backup(table -> Optional.empty(), null);
    }

    /** With more reasons for a table to go as rows than the configuration has. */
    public Backup backup(Function<TableName, Optional<String>> refusals, @Nullable Baselines baselines) {
        return new Backup(
                sessions,
                agents,
                smallTableBytes,
                table -> whyRows.apply(table).or(() -> refusals.apply(table)),
                baselines);
    }

    /** Has a session ended if this process falls silent while the job lasts. */
    public Consumer<Session> guardFor(Job job) {
        String coordinator = topology().coordinator();
        return session -> job.call(agents, coordinator, new Jobs.GuardBackend(job.id(), session.backendPid()));
    }
}
