package duet.cli;

import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import duet.config.Config;
import duet.failover.RollCall;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Threads;
import duet.model.Units;
import duet.schedule.Lane;
import duet.sites.Sites;
import duet.state.Reports;
import duet.state.StateDatabase;
import duet.state.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = "Show the lag of each destination, the load of each stage, and what is going wrong.")
final class StatusCommand extends ConfiguredCommand {
    @Option(names = "--watch", description = "Show it again every second.")
    private boolean watch;

    @Mixin
    private Output output;

    @Override
    int run(Config config) {
        try (StateDatabase state = openState(config)) {
            do {
                Status status = new Reports(state).status(config);
                output.print(status, () -> {
                    if (watch) {
                        System.out.print(System.console() != null ? "\033[H\033[2J" : "\n");
                    }
                    print(status);
                    if (!status.controller().running()) {
                        printSites(config);
                    }
                });
                Threads.sleep(watch ? Duration.ofSeconds(1) : Duration.ZERO);
            } while (watch && !System.out.checkError());
        } catch (DuetException e) {
            if (!output.isJson() && e.problem() == Problem.UNAVAILABLE) {
                printSites(config);
            }
            throw e;
        }
        return ExitStatus.DONE;
    }

    /** A line for each notice and for each error, with the tasks that share an error on one line. */
    static List<String> troubles(Status status) {
        List<String> lines = new ArrayList<>();
        status.notices().forEach(notice -> lines.add("  " + notice.subject() + ": " + notice.message()));
        Multimaps.index(status.problems(), Status.Trouble::error).asMap().forEach((error, sharing) -> {
            Status.Trouble first = sharing.iterator().next();
            String tables = Units.some(sharing.stream()
                    .flatMap(trouble -> trouble.tables().stream())
                    .distinct()
                    .toList());
            lines.add("  " + (first.failed() ? "FAILED " : "") + new Lane(first.stage(), first.destination())
                    + ", since " + Grid.time(first.since()) + ": "
                    + (error.startsWith(tables + ":") ? "" : tables + ": ") + error);
        });
        return Lists.transform(lines, Grid::printable);
    }

    /** Without a controller the state may be from before a promotion. */
    private void printSites(Config config) {
        try (Sites sites = openSites(config)) {
            System.out.println("\nThe sites themselves say:");
            RollCall.of(sites).forEach(line -> System.out.println("  " + Grid.printable(line)));
        }
    }

    private static void print(Status status) {
        Status.Leader leader = status.controller();
        System.out.println("Controller: "
                + (leader.running()
                        ? "running on " + leader.host() + ", pid " + leader.pid()
                        : "NOT RUNNING, so requests since "
                                + (leader.polledAt() == null ? "the installation" : Grid.time(leader.polledAt()))
                                + " are not counted here"));
        if (leader.running() && leader.primary() != null) {
            System.out.println("Primary:    " + leader.primary() + ", epoch " + leader.epoch());
        }
        Grid destinations = new Grid("DESTINATION", "KIND", "PENDING", "LAG", "SIZE");
        status.destinations()
                .forEach(one -> destinations.add(
                        one.name(),
                        one.kind(),
                        one.pending(),
                        one.kind().startsWith("former")
                                ? "gets nothing"
                                : one.pending() == 0 ? "none" : Grid.seconds(one.lagSeconds()),
                        one.bytes() == null ? "" : Units.bytes(one.bytes())));
        System.out.println();
        destinations.print();
        Grid stages = new Grid("STAGE", "WAITING", "RUNNING", "RETRYING", "FAILED", "DONE", "MEAN WAIT", "MEAN TIME");
        status.stages()
                .forEach(one -> stages.add(
                        one.stage().label(),
                        one.waiting(),
                        one.running(),
                        one.retrying(),
                        one.failed(),
                        one.done(),
                        Grid.seconds(one.meanWaitSeconds()),
                        Grid.seconds(one.meanDurationSeconds())));
        System.out.println();
        stages.print();
        List<String> troubles = troubles(status);
        if (!troubles.isEmpty()) {
            System.out.println("\nNeeds attention:\n" + String.join("\n", troubles));
        }
    }
}
