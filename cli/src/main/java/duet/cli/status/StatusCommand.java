package duet.cli.status;

import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Grid;
import duet.cli.Output;
import duet.cli.StatusScreen;
import duet.cli.Terminal;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.Threads;
import duet.operations.failover.RollCall;
import duet.sites.Sites;
import duet.state.Reports;
import duet.state.StateDatabase;
import duet.state.Status;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = "Show the lag of each destination, the load of each stage, and what is going wrong.")
public final class StatusCommand extends ConfiguredCommand {
    @Option(names = "--watch", description = "Show it again every second.")
    private boolean watch;

    @Mixin
    private Output output;

    @Override
    protected boolean changes() {
        return false;
    }

    @Override
    protected int run(Config config) {
        try (StateDatabase state = openState(config)) {
            do {
                Status status = new Reports(state).status(config);
                output.print(status, () -> {
                    if (watch) {
                        System.out.print(Terminal.isPresent() ? "\033[H\033[2J" : "\n");
                    }
                    StatusScreen.print(status);
                    if (!status.controller().running()) {
                        printSites(config);
                    }
                });
                Threads.sleep(watch ? Duration.ofSeconds(1) : Duration.ZERO);
            } while (watch && !System.out.checkError());
        } catch (DuetException e) {
            if (!output.isJson()) {
                printSites(config);
            }
            throw e;
        }
        return ExitStatus.DONE;
    }

    /** Without a controller the state may be from before a promotion. */
    private void printSites(Config config) {
        try (Sites sites = openSites(config)) {
            System.out.println("\nThe sites themselves say:");
            RollCall.of(sites.all()).forEach(line -> System.out.println("  " + Grid.printable(line)));
        }
    }
}
