package duet.cli.status;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Grid;
import duet.cli.Output;
import duet.config.Config;
import duet.config.Spelling;
import duet.model.Deed;
import duet.model.Problem;
import duet.model.Stage;
import duet.model.TableName;
import duet.model.Units;
import duet.schedule.Lane;
import duet.state.Audit;
import duet.state.History;
import duet.state.StateDatabase;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "history",
        description =
                "Show the last steps of one table, or of all, with their times and errors, and the commands that changed something.")
public final class HistoryCommand extends ConfiguredCommand {
    @Parameters(paramLabel = "TABLE", arity = "0..1", description = "schema.table, with double quotes as in SQL.")
    private @Nullable TableName table;

    @Option(names = "--limit", paramLabel = "N", description = "How many steps to show. Default: 50.")
    private int limit = 50;

    @Option(
            names = "--commands",
            description = "Show only the audit trail: who changed what, from where, when and with what result.")
    private boolean commands;

    @Mixin
    private Output output;

    @Override
    protected boolean changes() {
        return false;
    }

    @Override
    protected int run(Config config) {
        if (limit < 1 || limit > 100_000) {
            throw Problem.USAGE.error("--limit takes a number from 1 to 100000");
        }
        try (StateDatabase state = openState(config)) {
            List<Deed> deeds = new Audit(state).last(Optional.ofNullable(table), limit);
            if (commands) {
                output.print(deeds, () -> print(deeds));
                return ExitStatus.DONE;
            }
            List<History.Step> steps = new History(state).steps(Optional.ofNullable(table), limit);
            if (steps.isEmpty() && deeds.isEmpty() && table != null) {
                throw Problem.FAILED.error(
                        "there is no history of " + table + " (a partition's is under its root's name)"
                                + Spelling.suggest(table, new History(state).deliveredTables()));
            }
            output.print(steps, () -> {
                Grid grid = new Grid(
                        "FINISHED", "TABLE", "VERSION", "STAGE", "OUTCOME", "ROWS", "COPIED", "WAITED", "TOOK", "");
                steps.forEach(step -> grid.add(
                        Grid.time(step.finishedAt()),
                        Units.some(step.tables()),
                        step.version(),
                        new Lane(step.stage(), step.destination()),
                        step.outcome(),
                        step.rows(),
                        Units.bytes(step.bytes()),
                        Grid.seconds(step.waitSeconds()),
                        Grid.seconds(step.durationSeconds()),
                        step.message()));
                grid.print();
                if (table != null) {
                    printTimes(new History(state)
                            .ofVersions(
                                    table,
                                    steps.stream()
                                            .flatMap(step -> Stream.ofNullable(step.version()))
                                            .collect(toSet())));
                }
                if (!deeds.isEmpty()) {
                    System.out.println();
                    print(deeds);
                }
            });
        }
        return ExitStatus.DONE;
    }

    private static void print(List<Deed> deeds) {
        Grid grid = new Grid("STARTED", "WHO", "HOST", "COMMAND", "RESULT");
        deeds.forEach(deed ->
                grid.add(Grid.time(deed.startedAt()), deed.operator(), deed.host(), deed.command(), deed.outcome()));
        grid.print();
    }

    /** For each version and each destination that has it, where the time since its request was polled went. */
    private static void printTimes(List<History.Step> steps) {
        Grid grid = new Grid("VERSION", "DESTINATION", "WAITING", "BACKUP", "TRANSPORT", "RESTORE", "ARCHIVE", "TOTAL");
        ListMultimap<String, History.Step> done = Multimaps.index(
                steps.stream().filter(step -> step.outcome().equals("done")).toList(),
                step -> String.valueOf(step.version()));
        for (History.Step last : done.values()) {
            if (last.stage() == Stage.RESTORE || last.stage() == Stage.ARCHIVE) {
                List<History.Step> way = done.get(String.valueOf(last.version())).stream()
                        .filter(step -> step.stage() == Stage.BACKUP
                                || step.destination().equals(last.destination()))
                        .toList();
                double waiting =
                        way.stream().mapToDouble(History.Step::waitSeconds).sum();
                Function<Stage, String> took = stage -> way.stream()
                        .filter(step -> step.stage() == stage)
                        .map(History.Step::durationSeconds)
                        .reduce(Double::sum)
                        .map(Grid::seconds)
                        .orElse("");
                grid.add(
                        last.version(),
                        last.destination(),
                        Grid.seconds(waiting),
                        took.apply(Stage.BACKUP),
                        took.apply(Stage.TRANSPORT),
                        took.apply(Stage.RESTORE),
                        took.apply(Stage.ARCHIVE),
                        Grid.seconds(waiting
                                + way.stream()
                                        .mapToDouble(History.Step::durationSeconds)
                                        .sum()));
            }
        }
        System.out.println("\n" + grid);
    }
}
