package duet.cli.failover;

import duet.cli.ConfiguredCommand;
import duet.cli.Confirmation;
import duet.cli.ExitStatus;
import duet.cli.Grid;
import duet.cli.Output;
import duet.config.Config;
import duet.model.DuetException;
import duet.operations.failover.Failover;
import duet.operations.failover.LossReport;
import duet.sites.Sites;
import duet.sites.roles.Fence;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "failover",
        description = "The primary is gone: promote a standby, and say what was lost. Run again, it finishes the job.")
public final class FailoverCommand extends ConfiguredCommand {
    @Option(
            names = "--to",
            required = true,
            paramLabel = "SITE",
            description = "The site to promote. Only it has to answer.")
    private String site;

    @Option(names = "--now", description = "Do not first load the versions that have arrived.")
    private boolean now;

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
        try (Sites sites = openSites(config)) {
            Failover failover = new Failover(config, sites, sites.get(site), Output::say);
            if (confirmation.isDryRun()) {
                print(failover.preview(now));
                return ExitStatus.DONE;
            }
            if (!failover.isPromoted() && confirmation.willAsk()) {
                print(failover.preview(now));
                confirmation.allows("Promote site " + site + "?");
                // The sites may have changed while the operator was thinking.
                failover = new Failover(config, sites, sites.get(site), Output::say);
            }
            Failover.Outcome outcome = failover.run(now);
            print(outcome);
            return finish(outcome.failures());
        }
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
            print(loss);
        });
    }

    private static void print(LossReport loss) {
        if (loss.stale().isEmpty()) {
            System.out.println("No table is known to be stale.");
        } else {
            Grid grid = new Grid("STALE TABLE", "HELD AS OF", "REQUESTED AT", "RUNS");
            loss.stale()
                    .forEach(table -> grid.add(
                            table.table(),
                            table.snapshotAt() == null ? "never copied" : Grid.time(table.snapshotAt()),
                            Grid.time(table.requestedAt()),
                            String.join(", ", table.runs())));
            grid.print();
        }
        if (!loss.runsToRepeat().isEmpty()) {
            System.out.println("ETL runs to repeat: " + Grid.printable(String.join(", ", loss.runsToRepeat())));
        }
        System.out.println("Requests committed after " + Grid.time(loss.unknownAfter())
                + " are unknown, and so are changes that were never enqueued.");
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
