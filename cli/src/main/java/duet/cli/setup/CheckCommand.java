package duet.cli.setup;

import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Grid;
import duet.cli.Logging;
import duet.cli.Output;
import duet.cli.Terminal;
import duet.config.Config;
import duet.model.Units;
import duet.operations.check.Check;
import duet.operations.check.Preflight;
import duet.operations.deep.DeepCheck;
import duet.sites.Sites;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "check",
        description = "Try all that a job needs, on every host and route, and say what to do about each failure.")
public final class CheckCommand extends ConfiguredCommand {
    @Option(names = "--send-alert", description = "Also send a test message by mail and to the webhook.")
    private boolean sendAlert;

    @Option(
            names = "--deep",
            description =
                    "Then play the table scenarios in a scratch database on these sites, and report each. It takes minutes.")
    private boolean deep;

    @Mixin
    private Output output;

    @Override
    protected boolean changes() {
        return false;
    }

    @Override
    protected int run(Config config) {
        try (Sites sites = openSites(config)) {
            Consumer<Check> onEach = check -> {
                if (!output.isJson()) {
                    System.out.println(line(check));
                }
            };
            List<Check> checks = new ArrayList<>(new Preflight(config, sites.all(), sendAlert).run(onEach));
            if (deep && (!config.isFurther() || isNarrowed())) {
                Logging.silence();
                checks.addAll(new DeepCheck(config.home(), sites).run(onEach));
            }
            List<Check> wanting =
                    checks.stream().filter(check -> !check.passed()).toList();
            output.print(
                    checks,
                    () -> System.out.println(
                            wanting.isEmpty()
                                    ? "\nAll " + Units.count(checks.size(), "check") + " passed."
                                    : "\n" + wanting.size() + " of " + Units.count(checks.size(), "check")
                                            + " did not pass."));
            if (wanting.isEmpty()) {
                return ExitStatus.DONE;
            }
            return wanting.stream().allMatch(CheckCommand::isDifference) ? ExitStatus.DIFFERENCE : ExitStatus.FAILED;
        }
    }

    private static boolean isDifference(Check check) {
        return check.kind().equals(Preflight.SETTINGS) || check.kind().equals(Preflight.POLICIES);
    }

    private static String line(Check check) {
        return (check.passed()
                        ? Terminal.green("ok     ")
                        : isDifference(check) ? Terminal.yellow("DIFFERS") : Terminal.red("FAILED "))
                + " " + Grid.printable(check.kind() + " " + check.subject() + ": " + check.detail());
    }
}
