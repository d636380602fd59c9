package duet.cli.setup;

import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Output;
import duet.config.Config;
import duet.model.Problem;
import duet.operations.check.FirstConfig;
import duet.operations.install.Installer;
import duet.operations.install.MissingDatabases;
import duet.sites.Attempt;
import duet.sites.DatabaseCensus;
import duet.sites.Sites;
import duet.state.Audit;
import duet.state.AuditCopies;
import duet.state.StateDatabase;
import duet.warehouse.site.FurtherDatabases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "init",
        description =
                "Install the duet schema in every site, migrate the state database and mark the archives. Running it again is harmless.")
public final class InitCommand extends ConfiguredCommand {
    @Option(names = "--dry-run", description = "Print the SQL, and change nothing.")
    private boolean dryRun;

    @Option(
            names = "--adopt",
            description =
                    "Take over sites, spools and archives that belong to another installation, which then cannot use them.")
    private boolean adopt;

    @CommandLine.ArgGroup(exclusive = false, heading = "%nTo write a first configuration, and install nothing:%n")
    private @Nullable Addresses addresses;

    static final class Addresses {
        @Option(
                names = "--primary",
                required = true,
                paramLabel = "URI",
                description = "The warehouse that ETL writes to, as postgresql://user@host:port/database.")
        private String primary;

        @Option(names = "--standby", required = true, paramLabel = "URI", description = "The other one.")
        private String standby;

        @Option(
                names = "--state",
                paramLabel = "URI",
                description = "The state database. Default: postgresql://duet@localhost/duet.")
        private String state = "postgresql://duet@localhost/duet";
    }

    @Override
    public Integer call() {
        if (addresses == null) {
            return super.call();
        }
        Path file = configFile();
        if (!dryRun && Files.exists(file)) {
            throw Problem.USAGE.error(
                    file + " exists already. Name another file with --config, or see the text with --dry-run.");
        }
        String text = FirstConfig.of(addresses.primary, addresses.standby, addresses.state);
        if (dryRun) {
            System.out.print(text);
            return ExitStatus.DONE;
        }
        try {
            Files.writeString(file, text, StandardOpenOption.CREATE_NEW);
        } catch (IOException e) {
            throw Problem.FAILED.error("cannot write " + file + ": " + e, e);
        }
        System.err.println("Wrote " + file + ". Read it through, and then run: duet init, duet check, duet run");
        return ExitStatus.DONE;
    }

    /** The home database goes first, since the others take its id and its primary. */
    @Override
    protected int runOnAll(Config home) {
        if (!home.cluster().maybeSeveral()) {
            return runOn(List.of(home));
        }
        String primary;
        try (Sites sites = openAnyServers(home)) {
            primary = new Attempt<>(
                            "the sites",
                            Duration.ofSeconds(30),
                            () -> sites.roles().primary().name())
                    .value()
                    .orElse(home.firstPrimary());
        }
        DatabaseCensus census = new DatabaseCensus(home);
        int status = runOn(census.wanted(primary));
        for (String name : dryRun || status != ExitStatus.DONE ? Set.<String>of() : census.retired()) {
            try (Sites sites = openAnyServers(home)) {
                sites.all().forEach(site -> site.sessions().run(session -> FurtherDatabases.remove(session, name)));
            }
            Output.say("No site has database " + name + " any more, so it is no longer protected. Its archives stay.");
        }
        return status;
    }

    @Override
    protected int run(Config config) {
        try (Sites sites = openAnyServers(config)) {
            MissingDatabases missing = new MissingDatabases(config, sites);
            if (dryRun && !missing.isEmpty()) {
                System.out.print(missing.script());
                return ExitStatus.DONE;
            }
            missing.create(System.out::println);
            Installer installer =
                    new Installer(config, sites, adopt ? Installer.Others.ADOPT : Installer.Others.REFUSE);
            if (dryRun) {
                String script = installer.script();
                System.out.print(
                        script.isEmpty()
                                ? "-- Nothing to do: every site and the state database are up to date.\n"
                                : script);
            } else {
                installer.install(System.out::println);
                try (StateDatabase state = openState(config)) {
                    sites.all().forEach(site -> AuditCopies.level(site, new Audit(state)));
                }
            }
        }
        return ExitStatus.DONE;
    }
}
