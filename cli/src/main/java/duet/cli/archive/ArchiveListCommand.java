package duet.cli.archive;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import duet.archive.Archived;
import duet.archive.host.Archive;
import duet.archive.host.ArchiveLayout;
import duet.archive.host.IndexEntry;
import duet.archive.host.Orders;
import duet.archive.host.RestorePoint;
import duet.archive.host.scratch.Ranked;
import duet.archive.host.scratch.Scratch;
import duet.archive.host.scratch.Sorted;
import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Grid;
import duet.cli.Output;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.TableName;
import duet.model.Units;
import duet.model.VersionId;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "list",
        description = "List the archived versions, oldest first. It reads the archive itself and needs no database.")
final class ArchiveListCommand extends ConfiguredCommand {
    @Parameters(paramLabel = "TABLE", description = "Default: all.")
    private List<TableName> tables = List.of();

    @Option(names = "--since", paramLabel = "TIME", converter = IsoTime.class, description = "Only from this time on.")
    private Instant since = Instant.MIN;

    @Option(names = "--until", paramLabel = "TIME", converter = IsoTime.class, description = "Only up to this time.")
    private Instant until = Instant.MAX;

    @Option(names = "--points", description = "List the restore points instead.")
    private boolean points;

    @Mixin
    private ArchiveChoice archives;

    @Mixin
    private Output output;

    private final Scratch scratch = new Scratch();
    private final Ranked<String> damaged = scratch.ranked(String.class);

    /** One table in one version. Versions that it {@code missed} were evicted before the archive had them. */
    record Line(
            String archive,
            TableName table,
            VersionId version,
            Instant snapshotAt,
            boolean dropped,
            long rows,
            long bytes,
            List<VersionId> missed) {}

    @Override
    protected boolean changes() {
        return false;
    }

    @Override
    protected int run(Config config) {
        try (scratch) {
            if (points) {
                List<PointLine> lines = new ArrayList<>();
                archives.all(config)
                        .forEach((name, location) ->
                                lines.addAll(Archive.read(location, archive -> pointsIn(name, archive))));
                output.print(lines, () -> PointLine.print(lines));
            } else {
                Iterable<Line> lines = Iterables.concat(archives.all(config).entrySet().stream()
                        .map(one -> Archive.read(one.getValue(), archive -> versionsIn(one.getKey(), archive)))
                        .toList());
                output.print(lines.iterator(), () -> print(lines));
            }
            damaged.forEach(message -> Output.say("duet: " + message));
            return damaged.size() == 0 ? ExitStatus.DONE : ExitStatus.DIFFERENCE;
        }
    }

    private Iterable<Line> versionsIn(String name, Archive archive) throws IOException {
        Sorted<Folder> versions = scratch.sorted(Orders.VERSIONS);
        Consumer<IndexEntry> note = entry -> {
            if (isInRange(entry.snapshotAt())) {
                versions.add(entry.version());
            }
        };
        if (tables.isEmpty()) {
            archive.entries(note);
        }
        for (TableName table : tables) {
            archive.entries(IndexEntry.hashOf(table), note);
        }
        Ranked<Line> lines = scratch.ranked(Line.class);
        Ranked<String> unreadable = scratch.ranked(String.class);
        archive.walk()
                .manifests(
                        versions,
                        version -> linesOf(name, version)
                                .filter(line -> tables.isEmpty() || tables.contains(line.table()))
                                .forEach(line -> lines.add(Orders.rankOf(version), line)),
                        (version, damage) ->
                                unreadable.add(Orders.VERSIONS.write().apply(version), damage.getMessage()));
        unreadable.forEach(damaged::add);
        return lines;
    }

    private List<PointLine> pointsIn(String name, Archive archive) throws IOException {
        List<PointLine> lines = new ArrayList<>();
        for (Instant time : Sets.filter(archive.times(ArchiveLayout.POINTS), this::isInRange)) {
            try {
                RestorePoint point = archive.point(time);
                if (tables.stream().allMatch(table -> point.tables().containsKey(table.toString()))) {
                    lines.add(PointLine.of(name, point));
                }
            } catch (DuetException e) {
                damaged.add("the restore point of " + time + ": " + e.getMessage());
            }
        }
        return lines;
    }

    private boolean isInRange(Instant time) {
        return !time.isBefore(since) && !time.isAfter(until);
    }

    private static void print(Iterable<Line> lines) {
        Grid grid = new Grid("ARCHIVE", "TABLE", "VERSION", "SNAPSHOT", "ROWS", "SIZE", "");
        grid.print(
                lines,
                line -> List.of(
                        line.archive(),
                        line.table(),
                        line.version(),
                        Grid.time(roundedUp(line.snapshotAt())),
                        line.rows(),
                        Units.bytes(line.bytes()),
                        (line.dropped() ? "dropped " : "")
                                + (line.missed().isEmpty() ? "" : "gap: never got " + Units.some(line.missed()))));
    }

    /** So that a time that is pasted into --at does not pick the version before. */
    private static Instant roundedUp(Instant time) {
        return time.minusNanos(1).truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
    }

    private static Stream<Line> linesOf(String archive, Manifest version) {
        Instant snapshotAt = version.source().snapshotAt();
        return Stream.concat(
                version.tables().stream()
                        .map(table -> new Line(
                                archive,
                                table.name(),
                                version.version(),
                                snapshotAt,
                                false,
                                table.rows(),
                                new Archived(version, table).bytes(),
                                version.missed())),
                version.drops().stream()
                        .map(drop -> new Line(
                                archive, drop.table(), version.version(), snapshotAt, true, 0, 0, version.missed())));
    }
}
