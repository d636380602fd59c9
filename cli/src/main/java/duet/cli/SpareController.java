package duet.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import duet.config.Config;
import duet.controller.Controller;
import duet.model.Threads;
import duet.state.Reports;
import duet.state.StateDatabase;
import java.time.Duration;
import java.util.function.Supplier;

/** Runs a controller inside a command that needs one, unless one is running. */
public final class SpareController {
    private SpareController() {}

    public static <T> T during(Config config, StateDatabase state, Supplier<T> work) {
        if (new Reports(state).leader(config.timeouts().silence()).running()) {
            return work.get();
        }
        Output.say("No controller is running, so this command runs one until it ends.");
        Controller controller = new Controller(config);
        Thread running = Threads.start("controller", controller::run);
        try {
            return work.get();
        } finally {
            controller.stop();
            Uninterruptibles.joinUninterruptibly(running, Duration.ofSeconds(15));
        }
    }
}
