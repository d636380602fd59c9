package duet.operations.install;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import duet.archive.host.Filer;
import duet.config.Config;
import duet.sites.Roles;
import duet.sites.Site;
import duet.sites.Sites;
import duet.state.Migrations;
import duet.transport.Job;
import duet.warehouse.site.Ledger;
import duet.warehouse.site.SiteRecord;
import duet.warehouse.site.SiteSchema;
import duet.warehouse.site.WriteGate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Installs Duet wherever it is missing, and leaves alone what is there. */
public final class Installer {
    private final Config config;
    private final Sites sites;

    public Installer(Config config, Sites sites) {
        this.config = config;
        this.sites = sites;
    }

    /** The SQL that {@link #install} would run, each script under a comment that says where. */
    public String script() {
        StringBuilder script = new StringBuilder();
        plan().forEach((site, sql) -> script.append("-- In site " + site.name() + "\nbegin;\n" + sql + "commit;\n\n"));
        String migrations = Migrations.pendingSql(config.stateDatabase());
        return script + (migrations.isEmpty() ? "" : "-- In the state database\n" + migrations);
    }

    public void install(Consumer<String> report) {
        Map<Site, String> plan = plan();
        for (Site site : sites.all()) {
            if (plan.containsKey(site)) {
                site.sessions().run(session -> {
                    session.begin();
                    session.execute(requireNonNull(plan.get(site)));
                    session.commit();
                });
            }
            report.accept("site " + site.name() + ": " + site.record().role()
                    + (plan.containsKey(site) ? ", installed" : ", up to date"));
        }
        report.accept("state database: " + (Migrations.apply(config.stateDatabase()) > 0 ? "migrated" : "up to date"));
        Roles roles = sites.roles();
        continueVersionNumbers(roles);
        try (Job job = roles.primary().newJob()) {
            config.archives().byName().forEach((name, location) -> {
                job.call(
                        roles.primary().agents(),
                        roles.primary().topology().coordinator(),
                        new Filer.CreateArchive(name));
                report.accept("archive " + name + ": ready at " + location);
            });
        }
    }

    private Map<Site, String> plan() {
        Map<Site, Optional<SiteRecord>> found =
                Maps.toMap(sites.all(), site -> site.sessions().call(session -> SiteRecord.find(session, site.name())));
        List<SiteRecord> installed =
                found.values().stream().flatMap(Optional::stream).toList();
        long epoch = installed.stream().mapToLong(SiteRecord::epoch).max().orElse(1);
        String primary = installed.stream()
                .filter(site -> site.role() == SiteRecord.Role.PRIMARY)
                .max(comparing(SiteRecord::epoch))
                .map(SiteRecord::name)
                .orElse(epoch > 1 ? null : config.firstPrimary());
        return Maps.filterValues(
                Maps.toMap(
                        sites.all(),
                        site -> site.sessions().call(session -> {
                            Optional<SiteRecord> present = requireNonNull(found.get(site));
                            SiteRecord record = present.orElse(
                                    site.name().equals(primary)
                                            ? new SiteRecord(
                                                    site.name(), SiteRecord.Role.PRIMARY, epoch, epoch, null, null)
                                            : new SiteRecord(
                                                    site.name(), SiteRecord.Role.STANDBY, epoch, 0, primary, null));
                            boolean readOnly = site.config().readOnly();
                            boolean setGate = record.role() == SiteRecord.Role.STANDBY
                                    && record.successor() == null
                                    && WriteGate.isClosed(session) != readOnly;
                            String upgrade = present.isEmpty() || SiteSchema.isCurrent(session)
                                    ? ""
                                    : SiteSchema.upgradeSql(session);
                            return (present.isPresent() ? upgrade : SiteSchema.install(session, record))
                                    + (setGate ? WriteGate.sql(session, readOnly) + ";\n" : "");
                        })),
                sql -> !sql.isEmpty());
    }

    /** A primary that was restored from a backup would hand out numbers that the standbys have already seen. */
    private static void continueVersionNumbers(Roles roles) {
        long highest = roles.standbys().stream()
                .mapToLong(
                        standby -> standby.sessions().call(session -> Ledger.highestSequence(session, roles.epoch())))
                .max()
                .orElse(0);
        roles.primary().sessions().run(session -> Ledger.continueAfter(session, highest));
    }
}
