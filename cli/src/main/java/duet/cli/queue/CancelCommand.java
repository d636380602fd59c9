package duet.cli.queue;

import duet.cli.ConfiguredCommand;
import duet.cli.Confirmation;
import duet.cli.Output;
import duet.config.Config;
import duet.model.TableName;
import duet.state.Backlog;
import duet.state.StateDatabase;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "cancel", description = "Give up requests that have not been delivered. A group is given up whole.")
public final class CancelCommand extends ConfiguredCommand {
    @Parameters(paramLabel = "TABLE", description = "Default: all that have failed.")
    private List<TableName> tables = List.of();

    @Mixin
    private Confirmation confirmation;

    @Mixin
    private Output output;

    @Override
    protected int run(Config config) {
        try (StateDatabase state = openState(config)) {
            Backlog backlog = new Backlog(state);
            List<Backlog.Affected> chosen = backlog.cancel(tables, true);
            if (!chosen.isEmpty() && confirmation.allows("Give up " + RetryCommand.tablesOf(chosen) + "?")) {
                return RetryCommand.report(output, backlog.cancel(tables, false), tables, "cancelled");
            }
            return RetryCommand.report(output, chosen, tables, "would cancel");
        }
    }
}
