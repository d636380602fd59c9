package duet.operations.check;

import duet.archive.host.ArchiveCalls;
import duet.archive.host.ArchiveLocations;
import duet.archive.host.SideBySide;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.Units;
import duet.sites.SchemaCarrier;
import duet.sites.Site;
import duet.transport.Job;
import duet.transport.host.SpoolCalls;
import duet.warehouse.ResourceGroup;
import duet.warehouse.ServerFacts;
import duet.warehouse.Topologies;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** What one site must be able to do, in either role. */
record SiteChecks(ArchiveLocations archives, Site site, Checks checks) {
    boolean logIn() {
        String key = "sites." + site.name() + ".database";
        boolean allowed = checks.run(
                "login",
                site.name(),
                "Correct " + key
                        + ", give it a password_file or an entry in ~/.pgpass, and let this host in through pg_hba.conf",
                () -> site.sessions().call(session -> {
                    String user = site.config().database().user();
                    if (!ServerFacts.isSuperuser(session)) {
                        throw Problem.REFUSED.error(
                                user + " is no superuser, which COPY with a program needs. Run: alter role "
                                        + Sql.identifier(user) + " superuser");
                    }
                    return "as the superuser " + user;
                }));
        if (allowed) {
            checks.run("role", site.name(), () -> site.record().describe());
            checks.run("segments", site.name(), "Recover them with gprecoverseg", () -> {
                site.sessions().run(Topologies::requireAllUp);
                return "none is down";
            });
            checks.run("resources", site.name(), () -> site.sessions().call(ResourceGroup::check));
        }
        return allowed;
    }

    /** Returns whether every host has an agent. */
    boolean tryHosts() {
        Set<String> hosts = site.possibleHosts();
        AtomicBoolean all = new AtomicBoolean(true);
        SideBySide.run(hosts, host -> {
            if (!tryHost(host)) {
                all.set(false);
            }
        });
        if (all.get()) {
            checks.run(
                    "copy",
                    site.name(),
                    "Make sites." + site.name()
                            + ".ssh_user the user that the database runs as, and the spool a local disk",
                    () -> probe(job -> {
                        site.backup().rehearse(job);
                        return "every server process reaches its host's agent";
                    }));
            checks.run(
                    "pg_dump",
                    site.name(),
                    "Set sites." + site.name()
                            + ".bin to the folder of the server's own pg_dump, and let it log in from the coordinator's host",
                    () -> probe(job -> {
                        SchemaCarrier.programs(job, site).run("pg_dumpall", List.of("--roles-only"));
                        return "it runs and logs in";
                    }));
        }
        return all.get();
    }

    private boolean tryHost(String host) {
        String subject = host + " of " + site.name();
        boolean started = checks.run(
                "agent",
                subject,
                "The host needs Duet's key in authorized_keys, Java 17, and a spool that sites." + site.name()
                        + ".ssh_user can make or owns",
                () -> probe(job -> {
                    job.engage(site.agents(), List.of(host));
                    return "it starts";
                }));
        if (started) {
            checks.run(
                    "spool",
                    subject,
                    "Free the disk, or change quota or min_free under sites." + site.name() + ".spool",
                    () -> probe(job -> {
                        site.identity()
                                .require(
                                        site.agents().spoolOwner(host),
                                        site.agents().spoolOn(host));
                        long room = job.call(site.agents(), host, new SpoolCalls.ListSpool())
                                .room();
                        if (room == 0) {
                            throw Problem.SPOOL_FULL.error(site.agents().spool().path() + " has no room");
                        }
                        return "room for " + Units.bytes(room);
                    }));
            archives.names()
                    .forEach(archive -> checks.run(
                            "archive",
                            archive + " from " + subject,
                            "Mount it, or open the way to it, on this host. For a new archive, run: duet init",
                            () -> probe(job -> {
                                job.call(site.agents(), host, new ArchiveCalls.Probe(archive));
                                return "writable";
                            })));
        }
        return started;
    }

    private String probe(Function<Job, String> work) {
        try (Job job = site.newProbe()) {
            return work.apply(job);
        }
    }
}
