package duet.cli.archive;

import static java.util.Objects.requireNonNullElse;

import duet.archive.host.RestorePoint;
import duet.cli.Grid;
import duet.model.TableName;
import duet.model.Units;
import java.time.Instant;
import java.util.List;

/** A restore point, as the commands report it. */
record PointLine(
        String archive,
        String name,
        Instant at,
        long tables,
        List<TableName> lacking,
        boolean exact,
        List<TableName> inexact) {
    static PointLine of(String archive, RestorePoint point) {
        return new PointLine(
                archive,
                point.name(),
                point.at(),
                point.tables().size(),
                point.lacking(),
                List.of().equals(point.inexact()),
                requireNonNullElse(point.inexact(), List.of()));
    }

    static void print(List<PointLine> lines) {
        Grid grid = new Grid("ARCHIVE", "POINT", "TIME", "TABLES", "LACKS", "OF ANOTHER TIME");
        lines.forEach(line -> grid.add(
                line.archive,
                line.name,
                Grid.time(line.at),
                line.tables,
                line.lacking.isEmpty() ? "none" : Units.some(line.lacking),
                line.exact ? "none" : line.inexact.isEmpty() ? "any" : Units.some(line.inexact)));
        grid.print();
    }
}
