package duet.cli.setup;

import duet.config.Config;
import duet.model.Problem;
import duet.model.Shell;
import duet.operations.install.Installer;
import duet.sandbox.Engine;
import duet.sandbox.Sandbox;
import duet.sandbox.SandboxOptions;
import duet.sites.Sites;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "sandbox",
        description = "Start or stop two throwaway sites of real servers, on loopback.",
        subcommands = {SandboxCommand.Up.class, SandboxCommand.Down.class})
public final class SandboxCommand {
    private SandboxCommand() {}

    /** Starts a sandbox and installs Duet in it. */
    static Sandbox start(Path dir, SandboxOptions options) {
        Sandbox sandbox = Sandbox.up(dir, options);
        Config config = Config.load(sandbox.configFile());
        try (Sites sites = new Sites(config, "duet init")) {
            new Installer(config, sites, Installer.Others.REFUSE).install(line -> {});
            return sandbox;
        } catch (RuntimeException e) {
            sandbox.down();
            throw e;
        }
    }

    @Command(
            name = "up",
            description =
                    "Start the sites main and reserve, their sshd servers, two jump hosts and the state database, and run init.")
    static final class Up implements Runnable {
        @Parameters(paramLabel = "DIR", description = "A new or empty folder.")
        private Path dir;

        @Option(
                names = "--engine",
                paramLabel = "postgresql|greenplum",
                description =
                        "Greenplum is taken from GPHOME, and PostgreSQL from PGHOME if that is set. Default: postgresql.")
        private Engine engine = Engine.POSTGRESQL;

        @Option(
                names = "--segments",
                paramLabel = "MAIN,RESERVE",
                description = "Greenplum's segments in each site. Default: 2,2, or one for each host.")
        private @Nullable String segments;

        @Option(
                names = "--hosts",
                paramLabel = "N",
                description =
                        "Spread each site's segments over N hosts, each with its own sshd and spool. Default: one host.")
        private @Nullable Integer hosts;

        @Option(names = "--mirrors", description = "Give each segment a mirror.")
        private boolean mirrors;

        @Override
        public void run() {
            if ((hosts != null || mirrors) && engine != Engine.GREENPLUM) {
                throw Problem.USAGE.error("--hosts and --mirrors need --engine greenplum");
            }
            SandboxOptions options = hosts == null
                    ? SandboxOptions.of(engine)
                    : SandboxOptions.of(engine).withSegments(hosts, hosts);
            if (segments != null) {
                if (engine != Engine.GREENPLUM || !segments.matches("\\d{1,3}(,\\d{1,3})?")) {
                    throw Problem.USAGE.error(
                            "--segments takes two numbers, such as 2,3, and needs --engine greenplum");
                }
                List<String> counts = List.of(segments.split(","));
                options = options.withSegments(
                        Integer.parseInt(counts.get(0)), Integer.parseInt(counts.get(counts.size() - 1)));
            }
            options = hosts == null ? options : options.withHosts(hosts);
            options = mirrors ? options.withMirrors() : options;
            Path started = start(dir, options).dir();
            System.err.println("The sandbox is up. Next:\n  . "
                    + Shell.quote(started.resolve("env").toString()) + "\n  duet run");
        }
    }

    @Command(name = "down", description = "Stop every process of a sandbox.")
    static final class Down implements Runnable {
        @Parameters(paramLabel = "DIR", description = "The sandbox's folder.")
        private Path dir;

        @Override
        public void run() {
            Sandbox.open(dir).down();
        }
    }
}
