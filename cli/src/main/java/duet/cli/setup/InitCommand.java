package duet.cli.setup;

import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.config.Config;
import duet.model.Problem;
import duet.operations.check.FirstConfig;
import duet.operations.install.Installer;
import duet.sites.Sites;
import duet.state.Audit;
import duet.state.AuditCopies;
import duet.state.StateDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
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

    @Override
    protected int run(Config config) {
        try (Sites sites = openSites(config)) {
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
