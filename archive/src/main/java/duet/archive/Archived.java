package duet.archive;

import duet.model.Chunk;
import duet.model.Manifest;
import duet.model.TableDump;
import duet.model.TableName;

/** A table as one version in the archive has it. */
public record Archived(Manifest version, TableDump table) {
    public TableName name() {
        return table.name();
    }

    public long bytes() {
        return table.chunks().mapToLong(Chunk::bytes).sum();
    }
}
