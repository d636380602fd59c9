package duet.cli;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import duet.config.Config;
import duet.model.Threads;
import duet.model.Units;
import duet.sites.Roles;
import duet.sites.Site;
import duet.state.Pauses;
import duet.state.Reports;
import duet.state.Requests;
import duet.state.StateDatabase;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that wait for requests to reach every standby, and the wait itself. */
public final class Waiting {
    @Option(names = "--wait", description = "Return once every standby holds the tables.")
    private boolean wait;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "Wait this long at most, such as 60s. The requests stay queued. Default: 24h.")
    private @Nullable Duration timeout;

    /** Returns the exit status. */
    public int forRequests(List<UUID> requests, Roles roles, Config config, Supplier<StateDatabase> openState) {
        if ((!wait && timeout == null) || requests.isEmpty()) {
            return ExitStatus.DONE;
        }
        Duration limit = requireNonNullElse(timeout, Duration.ofHours(24));
        Collection<String> destinations =
                roles.standbys().isEmpty() ? config.archives().names() : Lists.transform(roles.standbys(), Site::name);
        Stopwatch watch = Stopwatch.createStarted();
        try (StateDatabase state = openState.get()) {
            Requests.Progress progress = poll(state, config, requests, destinations, limit);
            Repeats.toldOnce(progress.failures()).forEach(failure -> Output.say("duet: " + failure));
            if (progress.delivered() == requests.size()) {
                System.err.println("Delivered in " + Units.duration(watch.elapsed()) + ".");
                return ExitStatus.DONE;
            }
            int open = requests.size() - progress.settled();
            if (open == 0) {
                return ExitStatus.FAILED;
            }
            System.err.println("duet: timed out after " + Units.duration(limit) + " with "
                    + Units.count(open, "request") + " still queued.");
            StatusScreen.troubles(new Reports(state).status(config)).stream()
                    .limit(5)
                    .forEach(System.err::println);
            return ExitStatus.TIMED_OUT;
        }
    }

    public static Requests.Progress poll(
            StateDatabase state, Config config, List<UUID> requests, Collection<String> destinations, Duration limit) {
        Stopwatch watch = Stopwatch.createStarted();
        boolean looked = false;
        try (ProgressBar bar = new ProgressBar()) {
            while (true) {
                Duration before = watch.elapsed();
                Requests.Progress progress = new Requests(state).progress(requests, destinations);
                int settled = progress.settled();
                if (settled == requests.size() || before.compareTo(limit) >= 0) {
                    return progress;
                }
                if (!looked && before.toSeconds() >= 3) {
                    looked = true;
                    sayWhatIsInTheWay(state, config);
                }
                bar.show(settled, requests.size(), "requests");
                long pause = Math.max(4 * watch.elapsed().minus(before).toMillis(), before.toMillis() / 50);
                Threads.sleep(Duration.ofMillis(Longs.constrainToRange(pause, 15, 1000)));
            }
        }
    }

    private static void sayWhatIsInTheWay(StateDatabase state, Config config) {
        if (!new Reports(state).leader(config.timeouts().silence()).running()) {
            System.err.println("No controller is running. Start one with: duet run");
        }
        StatusScreen.printPauses(new Pauses(state).all(), System.err);
    }
}
