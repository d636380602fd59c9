package duet.cli.queue;

import duet.cli.ConfiguredCommand;
import duet.cli.Confirmation;
import duet.cli.Output;
import duet.config.Config;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.state.Backlog;
import duet.state.Holds;
import duet.state.StateDatabase;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "release",
        description = "Let versions through that were held because they shrank by more than max_shrink.")
public final class ReleaseCommand extends ConfiguredCommand {
    @Parameters(paramLabel = "TABLE", description = "Default: all that are held.")
    private List<TableName> tables = List.of();

    @Mixin
    private Confirmation confirmation;

    @Mixin
    private Output output;

    @Override
    protected int run(Config config) {
        try (StateDatabase state = openState(config)) {
            Holds holds = new Holds(state);
            Map<Long, Backlog.Affected> found = holds.find(tables);
            if (found.isEmpty() && !tables.isEmpty()) {
                throw Problem.FAILED.error("no version of " + Units.some(tables) + " is held");
            }
            List<Backlog.Affected> held = List.copyOf(found.values());
            holds.reasons(found.keySet()).forEach(Output::say);
            boolean allowed = !held.isEmpty()
                    && confirmation.allows(
                            "Replace the standbys' rows of " + RetryCommand.tablesOf(held) + " with fewer?");
            if (allowed) {
                holds.release(found.keySet());
            }
            return RetryCommand.report(output, held, tables, allowed ? "released" : "would release");
        }
    }
}
