package duet.cli;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import duet.config.Config;
import duet.controller.Controller;
import duet.model.Problem;
import duet.model.Threads;
import duet.state.Reports;
import duet.state.StateDatabase;
import duet.state.StateOwner;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** Runs a controller inside a command that needs one, unless one is running. */
public final class SpareController {
    private SpareController() {}

    public static <T> T during(List<Config> databases, Supplier<T> work) {
        Config home = databases.get(0).home();
        if (isLed(home)) {
            databases.stream().filter(Config::isFurther).forEach(SpareController::requireLed);
            return work.get();
        }
        Output.say("No controller is running, so this command runs one until it ends.");
        Controller controller = new Controller(home);
        Thread running = Threads.start("controller", controller::run);
        try {
            return work.get();
        } finally {
            controller.stop();
            Uninterruptibles.joinUninterruptibly(running, Duration.ofSeconds(15));
        }
    }

    private static void requireLed(Config further) {
        Stopwatch watch = Stopwatch.createStarted();
        while (!isLed(further)) {
            if (watch.elapsed().toSeconds() > 30) {
                throw Problem.USAGE.error("the running controller does not serve database " + further.database()
                        + ". Restart it with this configuration");
            }
            Threads.sleep(Duration.ofMillis(500));
        }
    }

    private static boolean isLed(Config config) {
        try (StateDatabase state = StateOwner.open(config, "duet")) {
            return new Reports(state).leader(config.timeouts().silence()).running();
        }
    }
}
