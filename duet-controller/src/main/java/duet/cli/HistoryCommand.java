package duet.cli;

import duet.config.Config;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.schedule.Lane;
import duet.state.Reports;
import duet.state.StateDatabase;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "history", description = "Show the last steps of one table, or of all, with their times and errors.")
final class HistoryCommand extends ConfiguredCommand {
    @Parameters(paramLabel = "TABLE", arity = "0..1", description = "schema.table, with double quotes as in SQL.")
    private @Nullable TableName table;

    @Option(names = "--limit", paramLabel = "N", description = "How many steps to show. Default: 50.")
    private int limit = 50;

    @Mixin
    private Output output;

    @Override
    int run(Config config) {
        if (limit < 1 || limit > 100_000) {
            throw Problem.USAGE.error("--limit takes a number from 1 to 100000");
        }
        try (StateDatabase state = openState(config)) {
            List<Reports.Step> steps = new Reports(state).history(Optional.ofNullable(table), limit);
            if (steps.isEmpty() && table != null) {
                throw Problem.FAILED.error(
                        "there is no history of " + table + ". A partition's history is under its root's name.");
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
            });
        }
        return ExitStatus.DONE;
    }
}
