package duet.cli.compare;

import static java.util.stream.Collectors.toSet;

import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Grid;
import duet.cli.NamedTables;
import duet.cli.Output;
import duet.cli.ProgressBar;
import duet.cli.Waiting;
import duet.config.Config;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.sites.Roles;
import duet.sites.Sites;
import duet.sites.compare.Comparison;
import duet.sites.compare.Finding;
import duet.sites.compare.Repairs;
import duet.state.Readings;
import duet.warehouse.Located;
import duet.warehouse.UserTables;
import duet.warehouse.site.RequestQueue;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntConsumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "verify",
        description =
                "Compare definitions and every row of each standby with the primary, through SQL. Exits with 3 on a difference.")
public final class VerifyCommand extends ConfiguredCommand {
    @Parameters(paramLabel = "TABLE", description = "Default: every table within the configured patterns.")
    private List<TableName> tables = List.of();

    @Option(names = "--repair", description = "Enqueue the tables that differ.")
    private boolean repair;

    @Mixin
    private Waiting waiting;

    @Mixin
    private Output output;

    @Override
    protected boolean changes() {
        return repair;
    }

    @Override
    protected int run(Config config) {
        try (Sites sites = openSites(config)) {
            Roles roles = sites.roles();
            List<TableName> roots =
                    roles.primary().sessions().call(session -> NamedTables.require(session, tables)).values().stream()
                            .map(Located::root)
                            .distinct()
                            .toList();
            if (tables.isEmpty()) {
                requireAny(config, roles);
            }
            List<Finding> findings;
            try (ProgressBar bar = new ProgressBar()) {
                Comparison comparison = Comparison.ofRows(roles);
                IntConsumer progress = percent -> bar.show(percent, 100, "%");
                findings =
                        tables.isEmpty() ? comparison.ofAll(config.tables(), progress) : comparison.of(roots, progress);
            }
            print(output, findings);
            if (tables.isEmpty()
                    && !findings.isEmpty()
                    && findings.stream()
                            .noneMatch(finding -> finding.isDamage() || finding.kind() == Finding.Kind.UNCHECKED)) {
                noteTime(config, Readings.VERIFIED_AT);
            }
            if (repair) {
                List<UUID> requests = Repairs.enqueue(roles.primary(), findings, RequestQueue.UNATTENDED);
                System.err.println("Enqueued " + Units.count(requests.size(), "table") + ".");
                int waited = waiting.forRequests(requests, roles, config, () -> openState(config));
                if (waited != ExitStatus.DONE) {
                    return waited;
                }
            }
            Set<Finding.Kind> found = findings.stream()
                    .filter(Finding::needsCopy)
                    .map(Finding::kind)
                    .collect(toSet());
            if (found.isEmpty()) {
                return ExitStatus.DONE;
            }
            return found.equals(Set.of(Finding.Kind.UNCHECKED)) ? ExitStatus.FAILED : ExitStatus.DIFFERENCE;
        }
    }

    /** A mistyped pattern must not look like agreement. */
    static void requireAny(Config config, Roles roles) {
        Set<TableName> all = roles.primary().sessions().call(UserTables::list);
        config.tables().whyIdle(all).ifPresent(why -> {
            if (all.stream()
                    .filter(table -> !table.equals(TableName.LARGE_OBJECTS))
                    .noneMatch(config.tables()::matches)) {
                throw Problem.USAGE.error("tables.include: " + why);
            }
            Output.say("tables.include: " + why);
        });
    }

    static void print(Output output, List<Finding> findings) {
        output.print(findings, () -> {
            List<Finding> notable = findings.stream()
                    .filter(finding -> finding.kind() != Finding.Kind.SAME)
                    .toList();
            if (!notable.isEmpty()) {
                Grid grid = new Grid("TABLE", "STANDBY", "FINDING", "");
                notable.forEach(finding ->
                        grid.add(finding.table(), finding.standby(), describe(finding.kind()), finding.detail()));
                grid.print();
            }
            System.out.println(Units.count(findings.size() - notable.size()) + " of "
                    + Units.count(findings.size(), "table") + " the same.");
        });
    }

    private static String describe(Finding.Kind kind) {
        return switch (kind) {
            case BEHIND -> "behind the primary";
            case DIFFERS -> "differs at the same version";
            default -> kind.toString().replace('_', ' ');
        };
    }
}
