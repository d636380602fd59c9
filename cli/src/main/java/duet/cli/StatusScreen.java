package duet.cli;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import duet.model.Units;
import duet.schedule.Lane;
import duet.state.Status;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;

/** The status, for people. */
public final class StatusScreen {
    private static final int MOST_JOBS = 16;

    private StatusScreen() {}

    public static void print(Status status) {
        Status.Leader leader = status.controller();
        System.out.println("Controller: "
                + (leader.running()
                        ? "running on " + leader.host() + ", pid " + leader.pid()
                        : Terminal.red("NOT RUNNING") + ", so requests since "
                                + (leader.polledAt() == null ? "the installation" : Grid.time(leader.polledAt()))
                                + " are not counted here"));
        if (leader.running() && leader.primary() != null) {
            System.out.println("Primary:    " + leader.primary() + ", epoch " + leader.epoch());
        }
        printPauses(status.paused(), System.out);
        Long unprotected = status.unprotectedTables();
        if (unprotected != null && unprotected > 0) {
            System.out.println(Terminal.yellow("Unprotected: " + Units.count(unprotected, "table")
                    + " on no standby, at the last count. See: duet reconcile --dry-run"));
        }
        Grid destinations = new Grid("DESTINATION", "KIND", "PENDING", "LAG", "ETA", "SIZE");
        status.destinations()
                .forEach(one -> destinations.add(
                        one.name(),
                        one.kind(),
                        one.pending(),
                        one.kind() == Status.Destination.Kind.FORMER_PRIMARY
                                ? "gets nothing"
                                : one.pending() == 0 ? "none" : Grid.seconds(one.lagSeconds()),
                        one.etaSeconds() == null ? "" : Grid.seconds(one.etaSeconds()),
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
        if (!status.jobs().isEmpty()) {
            printJobs(status.jobs());
        }
        List<String> troubles = troubles(status);
        if (!troubles.isEmpty()) {
            System.out.println("\n" + Terminal.red("Needs attention:") + "\n" + String.join("\n", troubles));
        }
    }

    public static void printPauses(List<Lane> paused, PrintStream out) {
        if (!paused.isEmpty()) {
            out.println(Terminal.yellow("PAUSED:     " + describe(paused) + ". To go on, run: duet resume"));
        }
    }

    /** A line for each notice and for each error, with the tasks that share an error on one line. */
    public static List<String> troubles(Status status) {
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

    /** Progress is an estimate, from the time that the same step took last. */
    private static void printJobs(List<Status.Running> jobs) {
        Grid grid = new Grid("RUNNING", "TABLE", "FOR", "PROGRESS", "");
        for (Status.Running job : Iterables.limit(jobs, MOST_JOBS)) {
            Double usual = job.usualSeconds();
            double share = usual == null ? 0 : Math.min(0.99, job.seconds() / usual);
            grid.add(
                    new Lane(job.stage(), job.destination()),
                    Units.some(job.tables()),
                    Grid.seconds(job.seconds()),
                    usual == null
                            ? "unknown"
                            : job.seconds() > usual
                                    ? "took " + Grid.seconds(usual) + " last time"
                                    : "about " + Math.round(100 * share) + "%",
                    usual == null || job.seconds() > usual || !Terminal.isPresent() ? "" : ProgressBar.bar(share));
        }
        System.out.println("\n" + grid);
    }

    public static String describe(List<Lane> lanes) {
        return Joiner.on(", ").join(lanes);
    }
}
