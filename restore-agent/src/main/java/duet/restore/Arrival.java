package duet.restore;

import duet.model.Manifest;
import duet.model.TableDump;
import duet.model.shape.Shape;

/** A table as one of the versions has it. */
record Arrival(Manifest version, TableDump table) {
    Arrival with(Shape shape) {
        return new Arrival(version, new TableDump(shape, table.parts(), table.oid()));
    }
}
