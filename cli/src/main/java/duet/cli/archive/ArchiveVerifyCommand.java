package duet.cli.archive;

import duet.archive.Damage;
import duet.archive.Verification;
import duet.archive.host.Archive;
import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Grid;
import duet.cli.Output;
import duet.cli.ProgressBar;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.TableName;
import duet.model.Units;
import duet.model.VersionId;
import duet.sites.ArchiveCare;
import duet.sites.Sites;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "verify",
        description = "Read everything back and name each damaged version. Exits 3 if damage remains.")
final class ArchiveVerifyCommand extends ConfiguredCommand {
    @Option(
            names = "--repair-from",
            paramLabel = "ARCHIVE",
            description = "Replace what is damaged with this archive's copy.")
    private @Nullable String from;

    @Mixin
    private ArchiveChoice archives;

    @Mixin
    private Output output;

    record Line(
            String archive,
            String key,
            @Nullable VersionId version,
            List<TableName> tables,
            String reason,
            boolean repaired) {
        static Line of(String archive, Damage damage, String more, boolean repaired) {
            Folder folder = damage.version();
            return new Line(
                    archive,
                    damage.key(),
                    folder == null ? null : folder.version(),
                    damage.tables(),
                    damage.reason() + more,
                    repaired);
        }
    }

    @Override
    protected boolean changes() {
        return from != null;
    }

    @Override
    protected int run(Config config) {
        if (from != null) {
            Archive.read(config.archives().get(from), archive -> archive);
        }
        List<Line> lines = new ArrayList<>();
        archives.all(config).forEach((name, location) -> {
            List<Damage> found;
            try (ProgressBar bar = new ProgressBar()) {
                found = Archive.read(
                        location,
                        archive -> Verification.of(archive, (done, total) -> bar.show(done, total, "versions")));
            }
            if (from == null || found.isEmpty()) {
                found.forEach(damage -> lines.add(Line.of(name, damage, "", false)));
            } else {
                lines.addAll(repair(config, name, from, found));
            }
        });
        output.print(lines, () -> {
            lines.forEach(line -> System.out.println(Grid.printable((line.repaired() ? "repaired" : "DAMAGED") + " in "
                    + line.archive() + ": " + (line.version() == null ? line.key() : "version " + line.version())
                    + (line.tables().isEmpty() ? "" : " of " + Units.some(line.tables())) + ": " + line.reason())));
            System.out.println(
                    lines.isEmpty()
                            ? "No damage."
                            : lines.size() + " damaged, "
                                    + lines.stream().filter(Line::repaired).count() + " repaired.");
        });
        return lines.stream().allMatch(Line::repaired) ? ExitStatus.DONE : ExitStatus.DIFFERENCE;
    }

    private List<Line> repair(Config config, String name, String source, List<Damage> found) {
        List<Line> lines = new ArrayList<>();
        try (Sites sites = openSites(config)) {
            ArchiveCare upkeep = new ArchiveCare(config, sites.roles().primary(), name);
            for (Damage damage : found) {
                try {
                    upkeep.mend(damage, source);
                    lines.add(Line.of(name, damage, "", true));
                } catch (DuetException e) {
                    lines.add(Line.of(name, damage, "; the repair failed: " + e.getMessage(), false));
                }
            }
        }
        return lines;
    }
}
