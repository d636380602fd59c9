package duet.cli.setup;

import com.google.common.collect.ObjectArrays;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.util.concurrent.Uninterruptibles;
import duet.cli.ExitStatus;
import duet.cli.Main;
import duet.config.Config;
import duet.controller.Controller;
import duet.model.Threads;
import duet.sandbox.Engine;
import duet.sandbox.Sandbox;
import duet.sandbox.SandboxOptions;
import duet.sites.Sites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        description =
                "Start a sandbox, play a little ETL, watch it replicate, prove that both sites agree, fail over, and clean up.")
public final class DemoCommand implements Callable<Integer> {
    @Option(
            names = "--engine",
            paramLabel = "postgresql|greenplum",
            description = "Greenplum is taken from GPHOME. Default: postgresql.")
    private Engine engine = Engine.POSTGRESQL;

    @Override
    public Integer call() throws IOException {
        say("Starting two sites, two jump hosts and a state database on loopback");
        Path dir = Files.createTempDirectory("duet-demo");
        Sandbox sandbox = SandboxCommand.start(dir, SandboxOptions.of(engine));
        // By default it looks every 45 seconds.
        Files.writeString(sandbox.configFile(), "schedule: {watch: 2s}\n", StandardOpenOption.APPEND);
        Config config = Config.load(sandbox.configFile());
        Controller controller = new Controller(config);
        Thread running = Threads.start("controller", controller::run);
        // A hook, so that Ctrl-C cleans up too.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            say("Cleaning up");
            controller.stop();
            Uninterruptibles.joinUninterruptibly(running, Duration.ofSeconds(15));
            sandbox.down();
            try {
                MoreFiles.deleteRecursively(dir, RecursiveDeleteOption.ALLOW_INSECURE);
            } catch (IOException e) {
                System.err.println("duet: could not remove " + dir + ": " + e);
            }
        }));
        try (Sites sites = new Sites(config, "demo etl")) {
            new DemoEtl(sites.get("main"), sites.get("reserve"), command -> run(sandbox, command)).play();
        }
        int worst = ExitStatus.DONE;
        for (String command : List.of("history", "status", "archive list", "verify")) {
            worst = Math.max(worst, run(sandbox, command));
        }
        say(worst == ExitStatus.DONE ? "Both sites agree, in definitions and in every row" : "The sites do not agree");
        return worst == ExitStatus.DONE ? failOver(sandbox) : worst;
    }

    private static int failOver(Sandbox sandbox) {
        say("Site main is lost");
        sandbox.server("main").kill();
        say("duet failover --to reserve");
        return Main.run("failover", "--to=reserve", "--yes", "--config=" + sandbox.configFile());
    }

    private static int run(Sandbox sandbox, String command) {
        say("duet " + command);
        return Main.run(ObjectArrays.concat(command.split(" "), "--config=" + sandbox.configFile()));
    }

    static void say(String heading) {
        System.out.println("\n== " + heading);
    }
}
