package duet.model;

import duet.model.shape.Shape;
import duet.model.shape.StoredTable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One relation in a version: its definition and the rows of each of its physical tables.
 *
 * @param oid its identity on the primary, by which a rename is told from a drop
 */
public record TableDump(
        Shape shape, List<Part> parts, @Nullable Long oid) {
    public TableDump {
        parts = List.copyOf(parts);
        // Loading a manifest that lacked a part would leave old rows in it, or none.
        if (!shape.storedTables().stream()
                .map(StoredTable::name)
                .toList()
                .equals(parts.stream().map(Part::table).toList())) {
            throw Problem.DAMAGED.error(shape.name(), "the manifest's parts are not those of the table's definition");
        }
    }

    public TableName name() {
        return shape.name();
    }

    public long rows() {
        return parts.stream().mapToLong(Part::rows).sum();
    }

    public Stream<Chunk> chunks() {
        return parts.stream().flatMap(Part::chunks);
    }
}
