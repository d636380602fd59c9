package duet.cli.failover;

import com.google.common.collect.Sets;
import duet.cli.ConfiguredCommand;
import duet.cli.Confirmation;
import duet.cli.ExitStatus;
import duet.cli.Grid;
import duet.cli.Output;
import duet.cli.SpareController;
import duet.config.Config;
import duet.model.Units;
import duet.operations.failover.Rejoin;
import duet.sites.Sites;
import duet.state.StateDatabase;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "rejoin",
        description = "Make a former primary a standby. The rows that this overwrites are archived first.")
public final class RejoinCommand extends ConfiguredCommand {
    @Parameters(paramLabel = "SITE", description = "The former primary.")
    private String site;

    @Option(names = "--no-archive", description = "Overwrite its rows without archiving them.")
    private boolean noArchive;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "Wait this long at most for the copies. They stay queued. Default: 24h.")
    private Duration timeout = Duration.ofHours(24);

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
            Rejoin rejoin = new Rejoin(config, sites.roles(), sites.get(site), Output::say);
            if (!confirmation.isDryRun()) {
                rejoin.fence();
            }
            Rejoin.Plan plan = rejoin.plan();
            if (confirmation.isDryRun() || !output.isJson()) {
                output.print(plan, () -> print(plan));
            }
            if (confirmation.allows(
                    "Overwrite " + Units.count(plan.toOverwrite().size(), "table") + " on site " + site + "?")) {
                try (StateDatabase state = openState(config)) {
                    Rejoin.Outcome outcome =
                            SpareController.during(List.of(config), () -> rejoin.run(plan, !noArchive, state, timeout));
                    output.print(outcome, () -> print(outcome));
                }
            }
            return ExitStatus.DONE;
        }
    }

    private static void print(Rejoin.Plan plan) {
        Grid tables = new Grid("TABLE", "ON SITE " + plan.site());
        plan.toOverwrite()
                .forEach(table -> tables.add(table, "has changes that never left it, and will be overwritten"));
        Sets.difference(new TreeSet<>(plan.toCopy()), Set.copyOf(plan.toOverwrite()))
                .forEach(table -> tables.add(table, "is behind, and will be copied"));
        plan.onlyThere().stream()
                .filter(table -> !plan.toRename().containsKey(table))
                .forEach(table -> tables.add(table, "exists only there, and is kept"));
        tables.print();
        plan.toRename()
                .forEach((table, name) -> System.out.println(Grid.printable(
                        table + " gets back its name " + name + ", as on site " + plan.primary() + ".")));
        System.out.println("The same on both sites: " + Units.count(plan.same(), "table") + ".");
        FailoverCommand.printAccess(plan.site(), plan.access());
        if (!plan.stranded().isEmpty()) {
            Grid stranded = new Grid("STRANDED REQUEST", "ENQUEUED AT", "RUN");
            plan.stranded()
                    .forEach(request -> stranded.add(request.table(), Grid.time(request.enqueuedAt()), request.run()));
            System.out.println();
            stranded.print();
        }
    }

    private static void print(Rejoin.Outcome outcome) {
        System.out.println();
        if (!outcome.archived().isEmpty()) {
            Grid grid = new Grid("ARCHIVED", "VERSION", "ROWS", "RESTORE WITH");
            outcome.archived()
                    .forEach(saved ->
                            grid.add(saved.table(), saved.version(), saved.rows(), "--at " + saved.snapshotAt()));
            grid.print();
        }
        List<String> unplanned = List.copyOf(Sets.difference(
                new LinkedHashSet<>(outcome.access()), Set.copyOf(outcome.plan().access())));
        if (!unplanned.isEmpty()) {
            FailoverCommand.printAccess(outcome.plan().site(), unplanned);
        }
        System.out.println("Site " + outcome.plan().site() + " is a standby of site "
                + outcome.plan().primary() + ". Copied "
                + Units.count(outcome.copied().size(), "table") + ".");
    }
}
