package duet.cli.archive;

import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Output;
import duet.config.Config;
import duet.sites.ArchiveCare;
import duet.sites.Site;
import duet.sites.Sites;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "point",
        description =
                "Record a restore point now: the schema, and each protected table's newest archived version. Exits 3 if it lacks a table.")
final class ArchivePointCommand extends ConfiguredCommand {
    @Parameters(paramLabel = "NAME", arity = "0..1", description = "Default: daily- and the date.")
    private @Nullable String name;

    @Mixin
    private ArchiveChoice archives;

    @Mixin
    private Output output;

    @Override
    protected int run(Config config) {
        try (Sites sites = openSites(config)) {
            Site primary = sites.roles().primary();
            List<PointLine> lines = archives.all(config).keySet().stream()
                    .map(archive -> PointLine.of(archive, new ArchiveCare(config, primary, archive).recordPoint(name)))
                    .toList();
            output.print(lines, () -> PointLine.print(lines));
            return lines.stream().allMatch(line -> line.lacking().isEmpty()) ? ExitStatus.DONE : ExitStatus.DIFFERENCE;
        }
    }
}
