package duet.cli;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import duet.model.Units;
import duet.schedule.Lane;
import duet.state.Status;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The status, for people. */
public final class StatusScreen {
    private static final int MOST_JOBS = 16;
    private static final Duration STALE_POLL = Duration.ofSeconds(30);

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
        printAssurance(status);
        printDestinations(status);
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

    private static void printAssurance(Status status) {
        Status.Assurance known = status.assurance();
        System.out.println("Changes:    "
                + (known.lookedAt() == null
                        ? Terminal.yellow("not watched, so only requests are counted")
                        : "looked for " + Grid.age(known.lookedAt()) + " ago"
                                + (known.sweptAt() == null
                                        ? ""
                                        : "; the sweep is " + Grid.age(known.sweptAt()) + " old")
                                + (known.unswept() == 0
                                        ? ""
                                        : "; "
                                                + Terminal.yellow(
                                                        Units.count(known.unswept(), "table") + " not swept yet"))));
        status.runs()
                .forEach(run -> System.out.println(Grid.printable("Run:        " + run.name()
                        + (run.closedAt() == null
                                ? ", open for " + Grid.age(run.openedAt())
                                : ", closed " + Grid.age(run.closedAt()) + " ago and not yet published everywhere"))));
    }

    private static void printDestinations(Status status) {
        Grid destinations = new Grid("DESTINATION", "KIND", "PENDING", "AT RISK", "LAG", "ETA", "SIZE");
        List<String> errors = Lists.transform(status.problems(), Status.Trouble::error);
        Grid holdups = new Grid("LACKS", "TABLE", "FOR", "");
        for (Status.Destination one : status.destinations()) {
            destinations.add(
                    one.name(),
                    one.kind(),
                    one.pending(),
                    one.atRiskTables(),
                    lagOf(one, status.controller()),
                    one.etaSeconds() == null ? "" : Grid.seconds(one.etaSeconds()),
                    one.bytes() == null ? "" : Units.bytes(one.bytes()));
            one.holdups()
                    .forEach(holdup -> holdups.add(
                            one.name(),
                            holdup.table(),
                            Grid.age(holdup.since()),
                            errors.stream().anyMatch(holdup.reason()::endsWith) ? "see below" : holdup.reason()));
        }
        System.out.println("\n" + destinations);
        if (status.destinations().stream().anyMatch(one -> !one.holdups().isEmpty())) {
            System.out.println("\n" + holdups);
        }
    }

    private static String lagOf(Status.Destination one, Status.Leader leader) {
        if (one.kind() == Status.Destination.Kind.FORMER_PRIMARY) {
            return "gets nothing";
        }
        if (one.pending() > 0 || one.atRiskTables() > 0 || one.lagSeconds() > 0) {
            return Grid.seconds(one.lagSeconds());
        }
        Instant polledAt = leader.polledAt();
        return leader.running() && polledAt != null && polledAt.plus(STALE_POLL).isAfter(Instant.now())
                ? "none"
                : "unknown";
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
        Multimaps.index(status.problems(), trouble -> Repeats.causeOf(trouble.error()))
                .asMap()
                .forEach((error, sharing) -> {
                    Status.Trouble first = sharing.iterator().next();
                    String tables = Units.some(sharing.stream()
                            .flatMap(trouble -> trouble.tables().stream())
                            .distinct()
                            .toList());
                    lines.add("  " + (first.failed() ? "FAILED " : "") + new Lane(first.stage(), first.destination())
                            + ", since " + Grid.time(first.since()) + ": "
                            + tables + ": " + error);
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
