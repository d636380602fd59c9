package duet.cli.archive;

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
            description = "The newest snapshots at or before this ISO time with an offset. Default: the newest.")
    private Instant at = Instant.MAX;

    @Option(names = "--point", paramLabel = "NAME", description = "As this restore point has them.")
    private @Nullable String point;

    Instant at() {
        if (point != null && !at.equals(Instant.MAX)) {
            throw Problem.USAGE.error("give --at or --point, not both");
        }
        return at;
    }

    @Nullable
    String point() {
        return point;
    }
}
