package duet.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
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
    /** Above so many names, a part whose columns are the first one's does not repeat them. */
    private static final int MOST_REPEATED_COLUMNS = 20_000;

    public TableDump {
        List<String> first = parts.isEmpty() ? List.of() : parts.get(0).columns();
        parts = parts.stream()
                .map(part -> part.columns().isEmpty() ? part.withColumns(first) : part)
                .toList();
        // Loading a manifest that lacked a part would leave old rows in it, or none.
        if (!shape.relations().stream()
                .filter(Relation::holdsRows)
                .map(Relation::name)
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

    public Stream<Piece> pieces() {
        return parts.stream().flatMap(part -> part.slices().stream());
    }

    @JsonProperty("parts")
    List<Part> abridgedParts() {
        if (parts.stream().mapToLong(part -> part.columns().size()).sum() <= MOST_REPEATED_COLUMNS) {
            return parts;
        }
        Part first = parts.get(0);
        return Stream.concat(
                        Stream.of(first),
                        parts.stream()
                                .skip(1)
                                .map(part ->
                                        part.columns().equals(first.columns()) ? part.withColumns(List.of()) : part))
                .toList();
    }
}
