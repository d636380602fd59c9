package duet.operations.check;

import static java.util.stream.Collectors.toSet;

import duet.alerts.Channel;
import duet.alerts.Message;
import duet.archive.host.Archive;
import duet.config.Config;
import duet.config.Spelling;
import duet.model.InstallationId;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.sites.Census;
import duet.sites.Ports;
import duet.sites.Site;
import duet.state.Migrations;
import duet.state.StateOwner;
import duet.warehouse.UserTables;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** All the checks of `duet check`. One that rests on another that failed is left out. */
public final class Preflight {
    /** The kind of check that finds differences which do not stop a copy. */
    public static final String SETTINGS = "settings";

    /** The kind that finds policies without effect, which stop no copy either. */
    public static final String POLICIES = "policies";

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
        for (Site from : ready) {
            // After a promotion any site may send to any other.
            ready.stream()
                    .filter(to -> !to.equals(from))
                    .forEach(to -> checks.run(
                            "routes",
                            from.name() + " to " + to.name(),
                            "Open the way between these hosts, or correct jump_hosts. A jump host must allow TCP forwarding",
                            () -> Routes.probe(from, to)));
        }
        reached.stream()
                .skip(1)
                .forEach(other -> new SiteDifferences(reached.get(0).site(), other.site()).addTo(checks));
        if (!config.policies().rules().isEmpty() && !reached.isEmpty()) {
            checks.run(
                    POLICIES,
                    "and their tables",
                    "Correct it, unless its tables are still to come",
                    () -> policies(reached));
        }
        config.archives()
                .byName()
                .forEach((name, location) -> checks.run(
                        "archive",
                        name + " from here",
                        "Let this user read it, as listing and restoring do: in a directory, through its group and the setgid bit. For a new archive, run: duet init",
                        () -> Archive.read(location, archive -> "readable")));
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
        return checks.results();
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

    private String policies(List<SiteChecks> reached) {
        Set<TableName> tables = reached.stream()
                .flatMap(site -> site.site().sessions().call(UserTables::list).stream())
                .collect(toSet());
        List<String> idle = config.policies().rules().stream()
                .flatMap(rule -> rule.tables().withoutMatchIn(tables).stream())
                .toList();
        if (!idle.isEmpty()) {
            throw Problem.REFUSED.error("no table matches " + Units.some(idle) + Spelling.suggest(idle.get(0), tables));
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
