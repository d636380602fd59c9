package duet.cli;

import duet.config.Config;
import duet.sites.Installer;
import duet.sites.Sites;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "init",
        description =
                "Install the duet schema in every site, migrate the state database and mark the archives. Running it again is harmless.")
final class InitCommand extends ConfiguredCommand {
    @Option(names = "--dry-run", description = "Print the SQL, and change nothing.")
    private boolean dryRun;

    @Override
    int run(Config config) {
        try (Sites sites = openSites(config)) {
            Installer installer = new Installer(sites);
            if (dryRun) {
                String script = installer.script();
                System.out.print(
                        script.isEmpty()
                                ? "-- Nothing to do: every site and the state database are up to date.\n"
                                : script);
            } else {
                installer.install(System.out::println);
            }
        }
        return ExitStatus.DONE;
    }
}
