package duet.sites;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import duet.config.Drops;
import duet.model.Secret;
import duet.transport.Job;
import duet.transport.host.DumpRunner;
import duet.warehouse.Database;
import duet.warehouse.Server;
import duet.warehouse.Session;
import duet.warehouse.schema.DumpPrograms;
import duet.warehouse.schema.SchemaReport;
import duet.warehouse.schema.SchemaSite;
import duet.warehouse.schema.SyncOptions;
import duet.warehouse.site.SiteRecord;
import duet.warehouse.site.SiteSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Runs a schema sync with each site's own dump programs, on its coordinator's host. */
public final class SchemaCarrier {
    private SchemaCarrier() {}

    /** A whole sync, or one that only carries access. */
    public interface Sync {
        SchemaReport run(SchemaSite primary, SchemaSite standby, Consumer<Session> fence, SyncOptions options);
    }

    public static SchemaReport carry(
            Drops drops, Roles roles, Site standby, Sync sync, SyncOptions.Occasion occasion, boolean dryRun) {
        if (occasion != SyncOptions.Occasion.REJOIN) {
            standby.record().requireStandbyOf(roles.epoch());
        }
        if (!dryRun) {
            // On Greenplum it has to find a moment without loads.
            standby.sessions().run(session -> {
                if (!session.unlessBusy(() -> SiteSchema.upgrade(session))) {
                    session.rollback();
                }
            });
        }
        SyncOptions options = new SyncOptions(
                dryRun, drops.after(), occasion, standby.config().tables()::matches);
        return between(
                roles.primary(),
                standby,
                (from, to) -> sync.run(
                        from,
                        to,
                        session -> SiteRecord.holdAsStandby(session, standby.name(), roles.epoch()),
                        options));
    }

    public static <T> T between(Site one, Site other, BiFunction<SchemaSite, SchemaSite, T> work) {
        try (Job job = one.newJob()) {
            DumpPrograms there = programs(job, one);
            DumpPrograms here = programs(job, other);
            return one.sessions()
                    .call(from -> other.sessions()
                            .call(to -> work.apply(
                                    new SchemaSite(from, there, one.isHome()),
                                    new SchemaSite(to, here, other.isHome()))));
        }
    }

    public static DumpPrograms programs(Job job, Site site) {
        String host = site.topology().coordinator();
        Database database = site.sessions().call(Session::database);
        Server server = site.sessions().call(Session::server);
        return (program, arguments) -> {
            List<String> connected = new ArrayList<>(arguments);
            connected.addAll(List.of(
                    "--no-password",
                    "--host=" + database.host(),
                    "--port=" + database.port(),
                    "--username=" + database.user()));
            Map<String, Secret> variables = new HashMap<>(Maps.transformValues(DumpPrograms.ENVIRONMENT, Secret::new));
            server.environment().forEach((name, value) -> variables.put(name, new Secret(value)));
            // Unconverted, one byte that is no character spoils one object and not the whole dump.
            server.charset().ifPresent(known -> variables.put("PGCLIENTENCODING", new Secret(server.encoding())));
            variables.put("PGDATABASE", new Secret(database.name()));
            database.anyPassword().ifPresent(password -> variables.put("PGPASSWORD", password));
            if (program.equals("pg_dumpall")) {
                connected.add("--database=" + database.name());
            }
            // The sync cancels and repeats a dump that would hold up ETL, which must not end the job.
            return job.callAside(
                            site.agents(),
                            host,
                            new DumpRunner.RunDump(
                                    program,
                                    connected,
                                    variables,
                                    server.charset().orElse(UTF_8).name()))
                    .text();
        };
    }
}
