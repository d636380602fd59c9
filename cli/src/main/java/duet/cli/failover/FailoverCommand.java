package duet.cli.failover;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Joiner;
import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import duet.cli.Confirmation;
import duet.cli.ExitStatus;
import duet.cli.Grid;
import duet.cli.Output;
import duet.cli.Round;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.Units;
import duet.operations.failover.Bystander;
import duet.operations.failover.Failover;
import duet.operations.failover.LossReport;
import duet.operations.failover.SetBack;
import duet.sites.Attempt;
import duet.sites.Census;
import duet.sites.SitesOfAll;
import duet.sites.roles.Fence;
import duet.state.Readings;
import duet.warehouse.site.Promotion;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "failover",
        description = "The primary is gone: promote a standby, and say what was lost. Run again, it finishes the job.")
public final class FailoverCommand extends PromotionCommand {
    @Option(
            names = "--to",
            required = true,
            paramLabel = "SITE",
            description = "The site to promote. Only it has to answer.")
    private String site;

    @Option(names = "--now", description = "Do not first load the versions that have arrived.")
    private boolean now;

    @Option(
            names = "--point",
            paramLabel = "NAME",
            description = "Take the site back to this restore point, or with latest to the newest.")
    private @Nullable String point;

    @Mixin
    private Confirmation confirmation;

    @Mixin
    private Output output;

    @Override
    protected String changedSite() {
        return site;
    }

    @Override
    int promote(Round round, SitesOfAll sites) {
        Config home = round.databases().get(0);
        Attempt<List<String>> leftOut =
                attemptState(home, Census.PATIENCE, state -> new Readings(state).unprotectedDatabases());
        Function<Config, Failover> plans = plan(round, sites);
        Map<String, Bystander> bystanders = bystanders(round, sites, site, Promotion.Kind.FAILOVER);
        boolean asks = confirmation.willAsk()
                && !(round.databases().size() == 1 && plans.apply(home).isPromoted());
        int status = confirmation.isDryRun() || asks
                ? preview(round, bystanders, config -> plans.apply(config).preview(now), this::print)
                : ExitStatus.DONE;
        if (!confirmation.isDryRun() && (!asks || confirmation.allows("Promote site " + site + "?"))) {
            // The sites may have changed while the operator was thinking.
            Function<Config, Failover> chosen = asks ? plan(round, sites) : plans;
            status = inLockstep(
                    round, bystanders, (config, all) -> chosen.apply(config).run(now, all), outcome -> {
                        print(outcome);
                        return finish(outcome.failures());
                    });
        }
        leftOut.value().ifPresent(PromotionCommand::sayLeftBehind);
        return status;
    }

    /** Throws, with nothing changed, if the home database cannot be promoted or any lacks the point. */
    private Function<Config, Failover> plan(Round round, SitesOfAll sites) {
        Function<Config, Failover> plans = round.atOnce(config ->
                new Failover(config, sites.of(config), sites.of(config).get(site), point, round.voiceOf(config)));
        round.databases().stream()
                .filter(config -> point != null || !config.isFurther())
                .forEach(config -> requireNonNull(plans.apply(config)));
        return plans;
    }

    /** The secrets of the lost site, or of an archive, may be lost with it. */
    @Override
    protected void lacks(DuetException missing) {
        Output.say("Going on, although " + missing.getMessage());
    }

    /** The exit status after a promotion. */
    static int finish(List<String> failures) {
        failures.forEach(failure ->
                Output.say("duet: " + failure + ". The promotion stands. To run the hooks again, repeat the command."));
        return failures.isEmpty() ? ExitStatus.DONE : ExitStatus.FAILED;
    }

    static void printAccess(String site, List<String> changes) {
        System.out.println("Changes of roles and grants on site " + site + (changes.isEmpty() ? ": none." : ":"));
        changes.forEach(change -> System.out.println("  " + Grid.printable(change)));
    }

    private void print(Failover.Outcome outcome) {
        output.print(outcome, () -> {
            LossReport loss = outcome.loss();
            System.out.println("Site " + loss.newPrimary() + (outcome.promoted() ? " is" : " would be")
                    + " the primary of epoch " + loss.epoch() + ".");
            if (outcome.promoted()) {
                System.out.println(
                        "Site " + loss.oldPrimary() + " is " + Fence.notice(loss.oldPrimary(), outcome.fenced()));
            }
            if (loss.oldPrimaryAnswered()) {
                System.out.println("Site " + loss.oldPrimary()
                        + " still answered. While it does, this loses nothing: duet switchover --to "
                        + loss.newPrimary());
            }
            System.out.println();
            Optional.ofNullable(outcome.setBack()).ifPresent(FailoverCommand::print);
            if (outcome.setBack() == null) {
                printStale(loss);
            }
            print(loss);
        });
    }

    private static void print(SetBack back) {
        System.out.println(Grid.printable("Back to restore point " + back.point() + " of " + Grid.time(back.at())
                + ", from archive " + back.archive() + ": "
                + Units.count(back.toRestore().size(), "table") + " to restore"
                + (back.toRestore().isEmpty() ? "." : " (" + Joiner.on(", ").join(back.toRestore()) + ").")
                + " Repeat all ETL since then. A later view that does not fit goes into duet.saved_views."));
        if (!back.later().isEmpty()) {
            System.out.println(Grid.printable("Not in the point, and kept: " + Units.some(back.later())));
        }
        back.notes().forEach(note -> System.out.println(Grid.printable("Note: " + note)));
    }

    private static void printStale(LossReport loss) {
        loss.fromArchives()
                .forEach(table -> System.out.println(Grid.printable(table.table() + ": version " + table.version()
                        + " had reached only archive " + table.archive() + ", and comes from there.")));
        if (loss.stale().isEmpty()) {
            System.out.println("No table is known to be stale.");
        } else {
            Grid grid = new Grid("STALE TABLE", "HELD AS OF", "AT RISK SINCE", "RUNS");
            loss.stale()
                    .forEach(table -> grid.add(
                            table.table(),
                            table.snapshotAt() == null ? "never copied" : Grid.time(table.snapshotAt()),
                            Grid.time(table.requestedAt()),
                            String.join(", ", table.runs())));
            grid.print();
            Instant oldest = Collections.min(Lists.transform(loss.stale(), LossReport.Stale::requestedAt));
            System.out.println("The oldest data at risk is "
                    + Units.duration(Comparators.max(Duration.ZERO, Duration.between(oldest, loss.unknownAfter())))
                    + " older than the last poll.");
        }
        loss.runsLeftOut()
                .forEach(run -> System.out.println(Grid.printable("Left out, since it "
                        + (run.closedAt() == null ? "was still open: " : "had not arrived whole: ") + run)));
    }

    private static void print(LossReport loss) {
        if (!loss.runsToRepeat().isEmpty()) {
            System.out.println("ETL runs to repeat: " + Grid.printable(String.join(", ", loss.runsToRepeat())));
        }
        System.out.println("Requests committed after " + Grid.time(loss.unknownAfter())
                + " are unknown, and so are changes that were never enqueued"
                + Optional.ofNullable(loss.changesKnownUntil())
                        .map(time -> ", from " + Grid.time(time) + " on.")
                        .orElse("."));
        printAccess(loss.newPrimary(), loss.access());
        for (String object : loss.departed()) {
            Set<String> readers = loss.readableBy().getOrDefault(object, Set.of());
            System.out.println("Dropped or renamed on site " + loss.oldPrimary() + ", and still here: "
                    + Grid.printable(
                            object + (readers.isEmpty() ? "" : ", readable by " + String.join(", ", readers))));
        }
        if (!loss.newerElsewhere().isEmpty()) {
            Grid grid = new Grid("NEWER ELSEWHERE", "SITE", "AS OF");
            loss.newerElsewhere()
                    .forEach(table -> grid.add(table.table(), table.site(), Grid.time(table.snapshotAt())));
            System.out.println();
            grid.print();
        }
    }
}
