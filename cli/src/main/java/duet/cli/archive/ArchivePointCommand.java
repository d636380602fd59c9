package duet.cli.archive;

import duet.archive.host.RestorePoint;
import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Output;
import duet.config.Config;
import duet.sites.Attempt;
import duet.sites.Census;
import duet.sites.Site;
import duet.sites.Sites;
import duet.sites.points.PointMaker;
import duet.state.Points;
import duet.state.StateDatabase;
import duet.state.StoredBaselines;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "point",
        description =
                "Record a restore point now: every protected table as of one snapshot, and the schema. Exits 3 if a table is not so.")
final class ArchivePointCommand extends ConfiguredCommand {
    @Parameters(paramLabel = "NAME", arity = "0..1", description = "Default: daily- and the date.")
    private @Nullable String name;

    @Mixin
    private ArchiveChoice archives;

    @Mixin
    private Output output;

    @Override
    protected int run(Config config) {
        Optional<StateDatabase> state = openStateIfThere(config);
        try (Sites sites = openSites(config)) {
            Site primary = sites.roles().primary();
            List<PointLine> lines = new ArrayList<>();
            for (String archive : archives.all(config).keySet()) {
                RestorePoint point = new PointMaker(
                                config,
                                primary,
                                archive,
                                state.map(StoredBaselines::toRead).orElse(null))
                        .record(name);
                lines.add(PointLine.of(archive, point));
                state.ifPresent(open -> Attempt.to(
                                "the state database", Census.PATIENCE, () -> new Points(open).note(archive, point))
                        .failure()
                        .ifPresent(why -> Output.say("The status will not show this point at once: " + why)));
            }
            output.print(lines, () -> PointLine.print(lines));
            return lines.stream().allMatch(line -> line.lacking().isEmpty() && line.exact())
                    ? ExitStatus.DONE
                    : ExitStatus.DIFFERENCE;
        } finally {
            state.ifPresent(StateDatabase::close);
        }
    }
}
