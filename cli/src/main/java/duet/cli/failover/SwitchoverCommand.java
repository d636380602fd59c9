package duet.cli.failover;

import duet.cli.Confirmation;
import duet.cli.ExitStatus;
import duet.cli.Grid;
import duet.cli.Output;
import duet.cli.Round;
import duet.cli.SpareController;
import duet.config.Config;
import duet.model.Problem;
import duet.model.Units;
import duet.operations.failover.Bystander;
import duet.operations.failover.Lockstep;
import duet.operations.failover.Switchover;
import duet.sites.DatabaseCensus;
import duet.sites.SitesOfAll;
import duet.state.StateDatabase;
import duet.warehouse.site.Promotion;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "switchover",
        description =
                "Make a standby the primary, and the primary a standby, losing nothing. Run again, it finishes the job.")
public final class SwitchoverCommand extends PromotionCommand {
    @Option(names = "--to", required = true, paramLabel = "SITE", description = "The standby to promote.")
    private String site;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "How long to catch up while the writers still run. Default: 24h.")
    private Duration timeout = Duration.ofHours(24);

    @Option(
            names = "--longest-stop",
            paramLabel = "DURATION",
            description = "Give up, and let the writers back in, after this long. Default: 5m.")
    private Duration longestStop = Duration.ofMinutes(5);

    @Option(
            names = "--allow-schema-gaps",
            description = "Go on although the schema sync cannot carry some views, functions or the like.")
    private boolean allowSchemaGaps;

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
        List<StateDatabase> states = new CopyOnWriteArrayList<>();
        try {
            Function<Config, Switchover> switchovers = round.atOnce(config -> {
                StateDatabase state = openState(config);
                states.add(state);
                return new Switchover(
                        config,
                        sites.of(config),
                        sites.of(config).get(site),
                        state,
                        allowSchemaGaps,
                        round.voiceOf(config));
            });
            List<Config> undecided = round.databases().stream()
                    .filter(config -> !switchovers.apply(config).isDecided())
                    .toList();
            Map<String, Bystander> bystanders = bystanders(round, sites, site, Promotion.Kind.SWITCHOVER);
            if (confirmation.isDryRun() || (confirmation.willAsk() && !undecided.isEmpty())) {
                int status = preview(
                        round,
                        bystanders,
                        config -> planOf(switchovers.apply(config)),
                        plan -> plan.ifPresentOrElse(
                                this::print,
                                () -> Output.say(
                                        "Site " + site + " is the primary, or only its promotion is left to do.")));
                if (status != ExitStatus.DONE) {
                    return status;
                }
            }
            Supplier<Integer> work = () ->
                    inLockstep(round, bystanders, (config, all) -> run(switchovers.apply(config), all), this::print);
            if (undecided.isEmpty()) {
                return confirmation.isDryRun() ? ExitStatus.DONE : work.get();
            }
            List<String> unprotected = new DatabaseCensus(home)
                    .unprotected(sites.of(undecided.get(0)).roles().primary().name());
            if (home.cluster().all()
                    && !unprotected.isEmpty()
                    && undecided.size() == round.databases().size()) {
                throw Problem.REFUSED.error(
                        "a switchover would leave behind " + DatabaseCensus.describe(home, unprotected));
            }
            sayLeftBehind(unprotected);
            return confirmation.allows("End the primary's sessions, and promote site " + site + "?")
                    ? SpareController.during(undecided, work)
                    : ExitStatus.DONE;
        } finally {
            states.forEach(StateDatabase::close);
        }
    }

    private static Optional<Switchover.Plan> planOf(Switchover switchover) {
        return switchover.isDecided() ? Optional.empty() : Optional.of(switchover.plan());
    }

    private Switchover.Outcome run(Switchover switchover, Lockstep all) {
        return switchover.isDecided() ? switchover.finish(all) : switchover.run(timeout, longestStop, all);
    }

    private void print(Switchover.Plan plan) {
        output.print(plan, () -> {
            System.out.println("Site " + plan.newPrimary() + " would take over from site " + plan.oldPrimary()
                    + ", with " + Units.count(plan.toCopy().size(), "table") + " to copy.");
            Grid grid = new Grid("TABLE", "WOULD BE");
            plan.toCopy().forEach(table -> grid.add(table, "copied"));
            plan.toDrop().forEach(table -> grid.add(table, "dropped, as on the primary"));
            plan.toRename().forEach((table, name) -> grid.add(table, "renamed to " + name + ", as on the primary"));
            plan.leftBehind().forEach(table -> grid.add(table, "left behind: it is outside the configured patterns"));
            grid.print();
            FailoverCommand.printAccess(plan.newPrimary(), plan.access());
        });
    }

    private int print(Switchover.Outcome outcome) {
        output.print(outcome, () -> {
            FailoverCommand.printAccess(outcome.newPrimary(), outcome.access());
            System.out.println("Site " + outcome.newPrimary() + " is the primary of epoch " + outcome.epoch()
                    + ", and site " + outcome.oldPrimary() + " its standby. Copied "
                    + Units.count(outcome.copied().size(), "table")
                    + ". Writers were stopped for " + Grid.seconds(outcome.stoppedSeconds()) + ".");
        });
        return FailoverCommand.finish(outcome.failures());
    }
}
