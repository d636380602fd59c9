package duet.cli.setup;

import com.google.common.util.concurrent.Uninterruptibles;
import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Logging;
import duet.config.Config;
import duet.controller.Controller;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        description = "Run the controller until SIGTERM. A second one waits, and takes over when the first stops.")
public final class RunCommand extends ConfiguredCommand {
    private static final Duration STOP_LIMIT = Duration.ofSeconds(20);

    enum LogFormat {
        TEXT,
        JSON
    }

    @Option(names = "--log-format", paramLabel = "FORMAT", description = "text or json. Default: text.")
    private LogFormat logFormat = LogFormat.TEXT;

    @Override
    protected boolean changes() {
        return false;
    }

    @Override
    protected Extent extent() {
        return Extent.INSTALLATION;
    }

    /** The controller finds the further databases itself. */
    @Override
    protected int runOnAll(Config home) {
        return run(home);
    }

    @Override
    protected int run(Config config) {
        if (logFormat == LogFormat.JSON) {
            Logging.useJson();
        }
        // A controller with a dead thread would go on leading and do nothing. Restarting it is the repair.
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            if (error instanceof Error) {
                LoggerFactory.getLogger(RunCommand.class).error("stopping: {} in thread {}", error, thread.getName());
                Runtime.getRuntime().halt(ExitStatus.FAILED);
            }
        });
        Controller controller = new Controller(config);
        CountDownLatch returned = new CountDownLatch(1);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (returned.getCount() > 0) {
                controller.stop();
                boolean inTime = Uninterruptibles.awaitUninterruptibly(returned, STOP_LIMIT);
                // Being asked to stop is no failure, though the JVM's own status would say so.
                Runtime.getRuntime().halt(inTime ? ExitStatus.DONE : ExitStatus.TIMED_OUT);
            }
        }));
        try {
            controller.run();
        } finally {
            returned.countDown();
        }
        return ExitStatus.DONE;
    }
}
