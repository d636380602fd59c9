package duet.cli.status;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import duet.alerts.Conditions;
import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Grid;
import duet.cli.Output;
import duet.cli.StatusScreen;
import duet.cli.Terminal;
import duet.config.Config;
import duet.config.Spelling;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Threads;
import duet.operations.failover.RollCall;
import duet.sites.DatabaseCensus;
import duet.sites.Sites;
import duet.state.Alert;
import duet.state.AlertRecords;
import duet.state.History;
import duet.state.Reports;
import duet.state.StateDatabase;
import duet.state.Status;
import duet.state.TableStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "status",
        description = "Show the lag of each destination, the load of each stage, and what is going wrong.")
public final class StatusCommand extends ConfiguredCommand {
    private static final int MOST_TOLD = 20;

    @Option(names = "--watch", description = "Show it again every second.")
    private boolean watch;

    @Parameters(
            paramLabel = "TABLE",
            arity = "0..1",
            description = "Only this table: what each destination holds, and why it waits.")
    private @Nullable TableName table;

    @Option(names = "--check", description = "For monitors: exit with 3 unless all is well, and say what is not.")
    private boolean check;

    @Mixin
    private Output output;

    @Override
    protected boolean changes() {
        return false;
    }

    @Override
    protected int runOn(List<Config> databases) {
        if (check && watch) {
            throw Problem.USAGE.error("give --check or --watch, not both");
        }
        int status;
        do {
            clearScreen();
            status = super.runOn(databases);
            Threads.sleep(watch ? Duration.ofSeconds(1) : Duration.ZERO);
        } while (watch && !System.out.checkError());
        return status;
    }

    @Override
    protected int run(Config config) {
        try (StateDatabase state = openState(config)) {
            Status status = new Reports(state).status(config);
            return verdict(table == null ? showAll(config, state, status) : show(table, state, status));
        } catch (DuetException e) {
            if (check && e.problem() == Problem.UNAVAILABLE) {
                return verdict(List.of(e.getMessage()));
            }
            if (!output.isJson() && e.table().isEmpty()) {
                printSites(config);
            }
            throw e;
        }
    }

    private void clearScreen() {
        if (watch && !output.isJson()) {
            System.out.print(Terminal.isPresent() ? "\033[H\033[2J" : "\n");
        }
    }

    private int verdict(List<String> wrong) {
        if (!check) {
            return ExitStatus.DONE;
        }
        wrong.stream().limit(MOST_TOLD).forEach(line -> Output.say("NOT WELL: " + line));
        return wrong.isEmpty() ? ExitStatus.DONE : ExitStatus.DIFFERENCE;
    }

    private List<String> showAll(Config config, StateDatabase state, Status status) {
        output.print(status, () -> {
            StatusScreen.print(status);
            if (!status.unprotectedDatabases().isEmpty() && !config.cluster().all()) {
                System.out.println("\n"
                        + Terminal.yellow(Grid.printable(
                                "Unprotected: " + DatabaseCensus.describe(config, status.unprotectedDatabases()))));
            }
            if (!status.controller().running()) {
                printSites(config);
            }
        });
        return check
                ? Lists.transform(
                        Conditions.wrongWith(status, new AlertRecords(state).ofTasks(), Instant.now()), Alert::toString)
                : List.of();
    }

    private List<String> show(TableName name, StateDatabase state, Status status) {
        TableStatus found =
                TableStatus.of(state, name, Lists.transform(status.destinations(), Status.Destination::name));
        if (!found.isKnown()) {
            throw Problem.FAILED.error(
                    name,
                    "Duet knows nothing of it (a partition is under its root's name)"
                            + Spelling.suggest(name, new History(state).deliveredTables()));
        }
        List<String> wrong =
                new ArrayList<>(status.controller().running() ? List.of() : List.of("no controller is running"));
        Grid grid = new Grid("DESTINATION", "HOLDS", "AS OF", "AT RISK FOR", "");
        for (TableStatus.Held held : found.destinations()) {
            List<Status.Holdup> holdups = held.holdups();
            grid.add(
                    held.name(),
                    requireNonNullElse(held.version(), "no version that this state database knows"),
                    held.snapshotAt() == null ? "" : Grid.time(held.snapshotAt()),
                    holdups.isEmpty() ? "" : Grid.age(holdups.get(0).since()),
                    holdups.stream().map(Status.Holdup::reason).collect(joining("; ")));
            holdups.stream()
                    .filter(Status.Holdup::isTrouble)
                    .forEach(holdup -> wrong.add(held.name() + ": " + holdup.reason()));
        }
        output.print(found, () -> {
            grid.print();
            System.out.println(
                    !status.controller().running()
                            ? "No controller is running, so later changes are unknown."
                            : !found.watched()
                                    ? "It is not watched, so only its requests are counted."
                                    : found.sweptAt() == null
                                            ? "It has not been swept yet."
                                            : "It was last swept " + Grid.age(found.sweptAt()) + " ago.");
        });
        return wrong;
    }

    /** Without a controller the state may be from before a promotion. */
    private void printSites(Config config) {
        try (Sites sites = openAnyServers(config)) {
            System.out.println("\nThe sites themselves say:");
            RollCall.of(sites.all()).forEach(line -> System.out.println("  " + Grid.printable(line)));
        }
    }
}
