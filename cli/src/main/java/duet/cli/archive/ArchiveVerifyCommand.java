package duet.cli.archive;

import com.google.common.collect.Streams;
import duet.archive.Damage;
import duet.archive.Verification;
import duet.archive.host.Archive;
import duet.archive.host.scratch.Ranked;
import duet.archive.host.scratch.Scratch;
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
        try (Scratch scratch = new Scratch()) {
            Ranked<Line> lines = scratch.ranked(Line.class);
            archives.all(config).forEach((name, location) -> {
                Ranked<Damage> found = scratch.ranked(Damage.class);
                try (ProgressBar bar = new ProgressBar()) {
                    Archive.read(location, archive -> {
                        Verification.run(archive, (done, total) -> bar.show(done, total, "versions"), found::add);
                        return found;
                    });
                }
                if (from == null || found.size() == 0) {
                    found.forEach(damage -> lines.add(Line.of(name, damage, "", false)));
                } else {
                    repair(config, name, from, found, lines);
                }
            });
            return report(lines);
        }
    }

    private int report(Ranked<Line> lines) {
        long repaired = Streams.stream(lines).filter(Line::repaired).count();
        output.print(lines, () -> {
            lines.forEach(line -> System.out.println(Grid.printable((line.repaired() ? "repaired" : "DAMAGED") + " in "
                    + line.archive() + ": " + (line.version() == null ? line.key() : "version " + line.version())
                    + (line.tables().isEmpty() ? "" : " of " + Units.some(line.tables())) + ": " + line.reason())));
            System.out.println(
                    lines.size() == 0 ? "No damage." : lines.size() + " damaged, " + repaired + " repaired.");
        });
        return repaired == lines.size() ? ExitStatus.DONE : ExitStatus.DIFFERENCE;
    }

    private void repair(Config config, String name, String source, Iterable<Damage> found, Ranked<Line> lines) {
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
    }
}
