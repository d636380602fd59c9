package duet.cli.queue;

import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Grid;
import duet.cli.Output;
import duet.config.Config;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.schedule.Lane;
import duet.state.Backlog;
import duet.state.StateDatabase;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "retry",
        description = "Start failed tables over from a fresh dump, and end the back-off of waiting ones.")
public final class RetryCommand extends ConfiguredCommand {
    @Parameters(paramLabel = "TABLE", description = "Default: all.")
    private List<TableName> tables = List.of();

    @Mixin
    private Output output;

    @Override
    protected int run(Config config) {
        try (StateDatabase state = openState(config)) {
            return report(output, new Backlog(state).retry(tables), tables, "retrying");
        }
    }

    static String tablesOf(List<Backlog.Affected> tasks) {
        return Grid.printable(Units.some(tasks.stream()
                .flatMap(task -> task.tables().stream())
                .distinct()
                .toList()));
    }

    /** Prints what a command acted on, and returns its exit status. */
    static int report(Output output, List<Backlog.Affected> affected, List<TableName> named, String verb) {
        if (affected.isEmpty() && !named.isEmpty()) {
            throw Problem.FAILED.error("nothing is waiting or has failed for " + Units.some(named));
        }
        output.print(affected, () -> {
            affected.forEach(task -> System.out.println(verb + " " + new Lane(task.stage(), task.destination()) + ": "
                    + Grid.printable(Units.some(task.tables()))));
            if (affected.isEmpty()) {
                System.err.println("There is nothing to do.");
            }
        });
        return ExitStatus.DONE;
    }
}
