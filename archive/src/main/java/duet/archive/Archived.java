package duet.archive;

import duet.model.Manifest;
import duet.model.Piece;
import duet.model.TableDump;
import duet.model.TableName;
import java.util.function.Supplier;

/** A table as one version in the archive has it. Only its name need be in memory: ask for the rest when it is needed. */
public final class Archived {
    private final TableName name;
    private final Supplier<Manifest> version;
    private final Supplier<TableDump> table;

    public Archived(Manifest version, TableDump table) {
        name = table.name();
        this.version = () -> version;
        this.table = () -> table;
    }

    /** The table in this place of a version, which {@code shelved} gives again. */
    Archived(Manifest version, int place, Supplier<Manifest> shelved) {
        name = version.tables().get(place).name();
        this.version = shelved;
        table = () -> shelved.get().tables().get(place);
    }

    public TableName name() {
        return name;
    }

    public Manifest version() {
        return version.get();
    }

    public TableDump table() {
        return table.get();
    }

    public long bytes() {
        return table().pieces().mapToLong(Piece::bytes).sum();
    }
}
