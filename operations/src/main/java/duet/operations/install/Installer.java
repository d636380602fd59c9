package duet.operations.install;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import duet.config.Config;
import duet.model.InstallationId;
import duet.model.Problem;
import duet.model.Shell;
import duet.sites.Belongings;
import duet.sites.Census;
import duet.sites.Roles;
import duet.sites.Site;
import duet.sites.Sites;
import duet.sites.Standing;
import duet.state.Migrations;
import duet.state.StateDatabase;
import duet.state.StateOwner;
import duet.state.Timelines;
import duet.warehouse.Session;
import duet.warehouse.UserTables;
import duet.warehouse.site.FurtherDatabases;
import duet.warehouse.site.Ledger;
import duet.warehouse.site.SiteOwner;
import duet.warehouse.site.SiteRecord;
import duet.warehouse.site.SiteSchema;
import duet.warehouse.site.WriteGate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Installs Duet wherever it is missing, and leaves alone what is there. It changes nothing before it knows whose all of it is. */
public final class Installer {
    private final Config config;
    private final Sites sites;
    private final Others others;
    private final Census census;
    private final Home home;
    private final long epoch;
    private final @Nullable String primary;

    /** What to do with sites, spools and archives of another installation. Its state database is always refused. */
    public enum Others {
        REFUSE,
        ADOPT
    }

    public Installer(Config config, Sites sites, Others others) {
        this.config = config;
        this.sites = sites;
        this.others = others;
        census = Census.ofAll(sites.all());
        home = Home.of(config);
        List<SiteRecord> installed = standings().map(Standing::record).toList();
        epoch = installed.isEmpty() ? 1 : installed.get(0).epoch();
        primary = installed.stream()
                .filter(site -> site.role() == SiteRecord.Role.PRIMARY)
                .findFirst()
                .map(SiteRecord::name)
                .orElse(epoch > 1 ? null : home.primary());
    }

    /** The SQL that {@link #install} would run, each script under a comment that says where. It asks no host. */
    public String script() {
        StringBuilder script = new StringBuilder();
        plan(identify(List::of, List::of))
                .forEach(
                        (site, sql) -> script.append("-- In site " + site.name() + "\nbegin;\n" + sql + "commit;\n\n"));
        String migrations = Migrations.pendingSql(config.stateDatabase());
        return script + (migrations.isEmpty() ? "" : "-- In the state database\n" + migrations);
    }

    public void install(Consumer<String> report) {
        if (config.isFurther() && home.id() == null) {
            throw Problem.USAGE.error("Duet is not yet installed in database "
                    + config.home().database() + ", which comes first. Run: duet init");
        }
        Belongings belongings = belongings();
        InstallationId identity = identify(belongings::spools, belongings::archives);
        Map<Site, String> plan = plan(identity);
        for (Site site : sites.all()) {
            if (plan.containsKey(site)) {
                site.sessions().run(session -> SiteSchema.apply(session, requireNonNull(plan.get(site))));
            }
            report.accept("site " + site.name() + ": " + site.record().role()
                    + (plan.containsKey(site) ? ", installed" : ", up to date"));
        }
        report.accept("state database: " + (Migrations.apply(config.stateDatabase()) > 0 ? "migrated" : "up to date"));
        try (StateDatabase state = new StateDatabase(config.stateDatabase(), "duet init", null)) {
            StateOwner.claim(state, identity);
            if (others == Others.ADOPT) {
                new Timelines(state).acceptAny(config.sites().keySet());
            }
        }
        continueVersionNumbers(sites.roles());
        belongings.give(identity, report);
        if (config.isFurther()) {
            tellHome();
        }
    }

    private void tellHome() {
        try (Sites ofHome = new Sites(config.home(), "duet init")) {
            ofHome.all()
                    .forEach(site -> site.sessions().run(session -> FurtherDatabases.add(session, config.database())));
            new Belongings(config.home(), List.of(), ofHome.roles().primary())
                    .noteDatabases(List.of(config.database()));
        }
    }

    /** The sites' own id or, where they have none, the one that they had or a new one. Throws if something is another's. */
    private InstallationId identify(
            Supplier<List<Belongings.Place>> spools, Supplier<List<Belongings.Place>> archives) {
        InstallationId known = new InstallationId(
                home.id() != null
                        ? home.id()
                        : owners().findFirst().map(SiteOwner::installation).orElse(null),
                config.databases());
        requireFitForHome(known);
        Optional<InstallationId> ofState = StateOwner.find(config);
        ofState.ifPresent(owner -> StateOwner.require(census, known, owner));
        List<Belongings.Place> places = new ArrayList<>();
        if (others == Others.REFUSE) {
            census.records();
            requireFittingPrimary();
            requireNoEmptyPrimary();
            places.addAll(spools.get());
            // Before an agent starts in one of them.
            places.forEach(place -> known.require(place.owner(), place.name()));
            places.addAll(archives.get());
        }
        InstallationId identity = known.id() != null
                ? known
                : belongings()
                        .inherit(Stream.concat(ofState.stream(), places.stream().map(Belongings.Place::owner)));
        ofState.ifPresent(owner -> StateOwner.require(identity, owner));
        for (Belongings.Place place : places) {
            identity.require(place.owner(), place.name());
            if (place.owner().id() == null && census.isBlank()) {
                throw Problem.USAGE.error(
                        place.name() + " does not say whose it is, and none of these sites has Duet."
                                + " If they are to carry on its warehouse, run: duet init --adopt. Otherwise give them a new archive");
            }
        }
        return identity;
    }

    private void requireFitForHome(InstallationId known) {
        if (census.isBlank() && !home.formerPrimaries().isEmpty()) {
            throw Problem.USAGE.error(
                    "no database can be added while a former primary may have rows of its own. First run: duet rejoin "
                            + home.formerPrimaries().get(0));
        }
        if (home.id() != null && others == Others.REFUSE) {
            for (Site site : sites.all()) {
                if (!site.name().equals(primary) && census.standing(site).isEmpty() && hasTables(site)) {
                    throw Problem.USAGE.error("site " + site.name() + " has a database " + config.database()
                            + " with tables of its own. To have the primary's overwrite them, run: duet init --adopt --database "
                            + Shell.quote(config.database()));
                }
            }
            owners().forEach(owner -> known.require(
                    new InstallationId(owner.installation(), List.of(owner.database())),
                    "database " + config.database()));
        }
    }

    /** The standbys would lose their tables to those of another database. */
    private void requireFittingPrimary() {
        if (primary != null && census.standing(sites.get(primary)).isEmpty()) {
            String database = sites.get(primary).config().database().name();
            List<SiteOwner> owners = owners().toList();
            if (!owners.isEmpty()
                    && owners.stream().noneMatch(owner -> owner.database().equals(database))) {
                throw new InstallationId(
                                owners.get(0).installation(),
                                List.of(owners.get(0).database()))
                        .refusal(
                                "site " + census.installed().get(0).name(),
                                "Give database " + database
                                        + " a standby of its own. If it replaces that site's primary, run: duet init --adopt");
            }
        }
    }

    /** Its standbys may hold the only copy, and would take their tables for dropped. */
    private void requireNoEmptyPrimary() {
        if (primary != null && census.standing(sites.get(primary)).isEmpty() && !hasTables(sites.get(primary))) {
            census.installed().stream().filter(Installer::hasTables).findFirst().ifPresent(standby -> {
                throw Problem.USAGE.error("database " + config.database() + " of site " + primary
                        + " is empty, and site " + standby.name()
                        + " has its tables. To keep them, run: duet failover --to " + standby.name()
                        + ". To start from the empty one, run: duet init --adopt");
            });
        }
    }

    private static boolean hasTables(Site site) {
        return !site.sessions().call(UserTables::list).isEmpty();
    }

    private Belongings belongings() {
        return new Belongings(config, sites.all(), sites.get(requireNonNullElse(primary, home.primary())));
    }

    private Stream<Standing> standings() {
        return census.installed().stream().flatMap(site -> census.standing(site).stream());
    }

    private Stream<SiteOwner> owners() {
        return standings().flatMap(standing -> Stream.ofNullable(standing.owner()));
    }

    private Map<Site, String> plan(InstallationId identity) {
        return Maps.filterValues(
                Maps.toMap(sites.all(), site -> site.sessions().call(session -> plan(site, session, identity))),
                sql -> !sql.isEmpty());
    }

    private String plan(Site site, Session session, InstallationId identity) {
        Optional<Standing> present = census.standing(site);
        SiteRecord record = present.map(Standing::record)
                .orElse(
                        site.name().equals(primary)
                                ? new SiteRecord(site.name(), SiteRecord.Role.PRIMARY, epoch, epoch, null, null)
                                : new SiteRecord(site.name(), SiteRecord.Role.STANDBY, epoch, 0, primary, null));
        SiteOwner owner = new SiteOwner(
                requireNonNull(identity.id()), site.config().database().name());
        boolean readOnly = site.config().readOnly();
        boolean setGate = record.role() == SiteRecord.Role.STANDBY
                && record.successor() == null
                && WriteGate.isClosed(session) != readOnly;
        return (present.isPresent() ? SiteSchema.upgradeSql(session) : SiteSchema.install(session, record))
                + (present.map(Standing::owner).equals(Optional.of(owner)) ? "" : owner.sql())
                + (setGate ? WriteGate.sql(session, readOnly) + ";\n" : "");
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
