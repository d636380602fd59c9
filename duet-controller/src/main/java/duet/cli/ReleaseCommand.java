package duet.cli;

import duet.config.Config;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.state.Backlog;
import duet.state.Holds;
import duet.state.StateDatabase;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "release",
        description = "Let versions through that were held because they shrank by more than max_shrink.")
final class ReleaseCommand extends ConfiguredCommand {
    @Parameters(paramLabel = "TABLE", description = "Default: all that are held.")
    private List<TableName> tables = List.of();

    @Mixin
    private Confirmation confirmation;

    @Mixin
    private Output output;

    @Override
    int run(Config config) {
        try (StateDatabase state = openState(config)) {
            Holds holds = new Holds(state);
            List<Backlog.Affected> held = holds.release(tables, true);
            if (held.isEmpty() && !tables.isEmpty()) {
                throw Problem.FAILED.error("no version of " + Units.some(tables) + " is held");
            }
            boolean allowed = !held.isEmpty()
                    && confirmation.allows(
                            "Replace the standbys' rows of " + RetryCommand.tablesOf(held) + " with fewer?");
            return RetryCommand.report(
                    output,
                    allowed ? holds.release(tables, false) : held,
                    tables,
                    allowed ? "released" : "would release");
        }
    }
}
