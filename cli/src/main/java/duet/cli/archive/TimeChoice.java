package duet.cli.archive;

import duet.cli.Grid;
import duet.cli.Output;
import duet.model.Problem;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The --at and --point options. */
final class TimeChoice {
    @Option(
            names = "--at",
            paramLabel = "TIME",
            converter = IsoTime.class,
            description =
                    "The newest snapshots at or before this time, or the start of this date. Without an offset it is local. Default: the newest.")
    private Instant at = Instant.MAX;

    @Option(
            names = "--point",
            paramLabel = "NAME",
            description = "As this restore point has them, or with latest the newest.")
    private @Nullable String point;

    Instant at() {
        if (point != null && !at.equals(Instant.MAX)) {
            throw Problem.USAGE.error("give --at or --point, not both");
        }
        if (!at.equals(Instant.MAX)) {
            Output.say("As of " + Grid.time(at) + ".");
        }
        return at;
    }

    @Nullable
    String point() {
        return point;
    }
}
