package duet.cli;

import duet.archive.ArchiveCatalog;
import duet.config.Config;
import duet.model.Chunk;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.model.VersionId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "list",
        description = "List the archived versions, oldest first. It reads the archive itself and needs no database.")
final class ArchiveListCommand extends ConfiguredCommand {
    @Parameters(paramLabel = "TABLE", description = "Default: all.")
    private List<TableName> tables = List.of();

    @Mixin
    private Output output;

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
    int run(Config config) {
        if (config.archives().byName().isEmpty()) {
            throw Problem.USAGE.error("the configuration has no archives");
        }
        List<Line> lines = new ArrayList<>();
        List<String> damaged = new ArrayList<>();
        config.archives()
                .byName()
                .forEach((name, location) -> damaged.addAll(ArchiveCatalog.forEach(
                        location,
                        version -> linesOf(name, version)
                                .filter(line -> tables.isEmpty() || tables.contains(line.table()))
                                .forEach(lines::add))));
        output.print(lines, () -> {
            Grid grid = new Grid("ARCHIVE", "TABLE", "VERSION", "SNAPSHOT", "ROWS", "SIZE", "");
            lines.forEach(line -> grid.add(
                    line.archive(),
                    line.table(),
                    line.version(),
                    Grid.time(line.snapshotAt()),
                    line.rows(),
                    Units.bytes(line.bytes()),
                    (line.dropped() ? "dropped " : "")
                            + (line.missed().isEmpty() ? "" : "gap: never got " + Units.some(line.missed()))));
            grid.print();
        });
        damaged.forEach(message -> System.err.println("duet: " + Grid.printable(message)));
        return damaged.isEmpty() ? ExitStatus.DONE : ExitStatus.DIFFERENCE;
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
                                table.chunks().mapToLong(Chunk::bytes).sum(),
                                version.missed())),
                version.drops().stream()
                        .map(drop -> new Line(
                                archive, drop.table(), version.version(), snapshotAt, true, 0, 0, version.missed())));
    }
}
