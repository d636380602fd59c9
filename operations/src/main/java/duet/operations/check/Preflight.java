package duet.operations.check;

import static java.util.Comparator.comparing;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import duet.alerts.Channel;
import duet.alerts.Message;
import duet.archive.host.Archive;
import duet.config.Config;
import duet.config.Policies;
import duet.config.SiteConfig;
import duet.config.TablePatterns;
import duet.model.InstallationId;
import duet.model.Problem;
import duet.model.TableName;
import duet.sites.Census;
import duet.sites.DatabaseCensus;
import duet.sites.Ports;
import duet.sites.Site;
import duet.sites.SitesOfAll;
import duet.state.Migrations;
import duet.state.StateOwner;
import duet.warehouse.UserTables;
import duet.warehouse.site.SiteRecord;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** All the checks of `duet check`. One that rests on another that failed is left out. */
public final class Preflight {
    /** The kind of check that finds differences which do not stop a copy. */
    public static final String SETTINGS = "settings";

    /** The kind that finds patterns without a table, which stop no copy either. */
    public static final String POLICIES = "policies";

    private static final String RUNS = "runs";

    private final List<Site> sites;
    private final Config config;
    private final boolean sendAlert;

    public Preflight(Config config, List<Site> sites, boolean sendAlert) {
        this.sites = sites;
        this.config = config;
        this.sendAlert = sendAlert;
    }

    public List<Check> run(Consumer<Check> onEach) {
        Checks checks = new Checks(onEach);
        checks.run(
                "state", "database", "Correct state_database, or create the database and run: duet init", this::state);
        List<SiteChecks> reached = sites.stream()
                .map(site -> new SiteChecks(config.archives(), site, checks))
                .filter(SiteChecks::logIn)
                .toList();
        List<Site> ready = reached.stream()
                .filter(SiteChecks::tryHosts)
                .map(SiteChecks::site)
                .toList();
        for (Site from : config.isFurther() ? List.<Site>of() : ready) {
            // After a promotion any site may send to any other.
            ready.stream()
                    .filter(to -> !to.equals(from))
                    .forEach(to -> checks.run(
                            "routes",
                            from.name() + " to " + to.name(),
                            "Open the way between these hosts, or correct jump_hosts. A jump host must allow TCP forwarding",
                            () -> Routes.probe(from, to)));
        }
        compareReleases(Lists.transform(reached, SiteChecks::site), checks);
        reached.stream()
                .skip(1)
                .forEach(other -> new SiteDifferences(reached.get(0).site(), other.site()).addTo(checks));
        List<TablePatterns> patterns = Streams.concat(
                        Stream.of(config.tables()),
                        config.sites().values().stream().map(SiteConfig::tables),
                        config.policies().rules().stream().map(Policies.Policy::tables))
                .filter(some -> !some.include().isEmpty())
                .toList();
        if (!patterns.isEmpty() && !reached.isEmpty() && !config.isFurther()) {
            checks.run(
                    POLICIES,
                    "and their tables",
                    "Correct it, unless its tables are still to come",
                    () -> matches(patterns, reached));
        }
        ready.forEach(site -> checks.run(RUNS, "on " + site.name(), () -> RunRoom.describe(config, site, ready)));
        config.archives()
                .byName()
                .forEach((name, location) -> checks.run(
                        "archive",
                        name + " from here",
                        "Let this user read it, as listing and restoring do: in a directory, through its group and the setgid bit. For a new archive, run: duet init",
                        () -> Archive.read(location, archive -> "readable")));
        if (!config.isFurther()) {
            ofInstallation(checks);
        }
        return checks.results();
    }

    /** Until one of them is the primary, the first stands in. */
    private static void compareReleases(List<Site> reached, Checks checks) {
        Stream.concat(
                        Census.ofThoseAwake(reached).installed().stream()
                                .filter(site -> site.record().role() == SiteRecord.Role.PRIMARY)
                                .sorted(comparing((Site site) -> site.record().epoch())
                                        .reversed()),
                        reached.stream())
                .findFirst()
                .ifPresent(primary -> reached.stream()
                        .filter(site -> !site.equals(primary))
                        .forEach(standby -> checks.run(
                                "version",
                                primary.name() + " and " + standby.name(),
                                new Releases(primary, standby)::judge)));
    }

    private void ofInstallation(Checks checks) {
        Census.ofThoseAwake(sites).installed().stream()
                .findFirst()
                .ifPresent(primary -> checks.run(
                        "databases", "of " + primary.name(), () -> new DatabaseCensus(config).judge(primary.name())));
        config.graphite()
                .ifPresent(graphite -> checks.run(
                        "graphite", graphite.host(), "Start carbon, or correct graphite.host and port", () -> {
                            Ports.probe("Graphite", graphite.host(), graphite.port());
                            return "it takes connections";
                        }));
        Channel.all(config.alerts())
                .forEach(channel -> checks.run(
                        "alerts",
                        "by " + channel.name(),
                        "Correct alerts." + channel.name(),
                        () -> tryChannel(channel)));
    }

    private String state() {
        StateOwner.find(config).ifPresent(owner -> {
            Census census = Census.ofThoseAwake(sites);
            StateOwner.require(
                    census,
                    census.installed().isEmpty()
                            ? new InstallationId(null, config.databases())
                            : census.installed().get(0).identity(),
                    owner);
        });
        if (!Migrations.pendingSql(config.stateDatabase()).isEmpty()) {
            throw Problem.USAGE.error("it is not set up for this release");
        }
        return "up to date";
    }

    /** A pattern may be meant for any of the databases. */
    private String matches(List<TablePatterns> patterns, List<SiteChecks> reached) {
        Set<TableName> tables = new HashSet<>();
        try (SitesOfAll all = new SitesOfAll(new DatabaseCensus(config).databases(), "duet check")) {
            all.each(database -> reached.forEach(site ->
                    tables.addAll(database.get(site.site().name()).sessions().call(UserTables::list))));
        }
        List<String> idle = patterns.stream()
                .flatMap(some -> some.whyIdle(tables).stream())
                .distinct()
                .toList();
        if (!idle.isEmpty()) {
            throw Problem.REFUSED.error(String.join("; ", idle));
        }
        return "each pattern matches a table";
    }

    private String tryChannel(Channel channel) {
        if (!sendAlert) {
            channel.probe();
            return "it takes connections; --send-alert sends a message";
        }
        channel.send(Message.plain("test", "This message is from duet check. Nothing is wrong.\n"));
        return "sent a message";
    }
}
