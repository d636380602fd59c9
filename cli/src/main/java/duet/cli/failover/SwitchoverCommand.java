package duet.cli.failover;

import duet.cli.ConfiguredCommand;
import duet.cli.Confirmation;
import duet.cli.ExitStatus;
import duet.cli.Grid;
import duet.cli.Output;
import duet.cli.SpareController;
import duet.config.Config;
import duet.model.Units;
import duet.operations.failover.Switchover;
import duet.sites.Sites;
import duet.state.StateDatabase;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "switchover",
        description =
                "Make a standby the primary, and the primary a standby, losing nothing. Run again, it finishes the job.")
public final class SwitchoverCommand extends ConfiguredCommand {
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
    protected int run(Config config) {
        try (Sites sites = openSites(config);
                StateDatabase state = openState(config)) {
            Switchover switchover = new Switchover(config, sites, sites.get(site), state, allowSchemaGaps, Output::say);
            if (switchover.isDecided()) {
                if (confirmation.isDryRun()) {
                    Output.say("Site " + site + " is the primary, or only its promotion is left to do.");
                    return ExitStatus.DONE;
                }
                return print(switchover.finish());
            }
            if (confirmation.isDryRun() || confirmation.willAsk()) {
                print(switchover.plan());
            }
            return confirmation.allows("End the primary's sessions, and promote site " + site + "?")
                    ? print(SpareController.during(config, state, () -> switchover.run(timeout, longestStop)))
                    : ExitStatus.DONE;
        }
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
