package duet.archive;

import duet.model.Folder;
import duet.model.Manifest;
import duet.model.Piece;
import duet.model.TableDump;
import duet.model.TableName;
import java.time.Instant;
import java.util.function.Supplier;

/** A table as one version in the archive has it. Its definition and its manifest may have to be read each time they are asked for. */
public record Archived(
        TableName name,
        Folder folder,
        Instant snapshotAt,
        String encoding,
        long rows,
        long bytes,
        Supplier<TableDump> tableSource,
        Supplier<Manifest> versionSource) {
    public Archived(Manifest version, TableDump table) {
        this(version, table, () -> table, () -> version);
    }

    Archived(Manifest version, TableDump table, Supplier<TableDump> tableSource, Supplier<Manifest> versionSource) {
        this(
                table.name(),
                version.folder(),
                version.source().snapshotAt(),
                version.source().encoding().intern(),
                table.rows(),
                table.pieces().mapToLong(Piece::bytes).sum(),
                tableSource,
                versionSource);
    }

    public TableDump table() {
        return tableSource.get();
    }

    public Manifest version() {
        return versionSource.get();
    }
}
