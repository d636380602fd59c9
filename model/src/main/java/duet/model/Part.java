package duet.model;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one physical table: a table, or a leaf partition. Empty slices are left out.
 *
 * @param fingerprint evidence of the source's state: while it stays the same, so do the rows. Null if there is none.
 * @param types a digest of the composite, domain and range types that its rows were printed by. Null if it has none.
 * @param marks for each file of an append-optimized table, the highest ctid on each segment
 */
public record Part(
        TableName table,
        List<String> columns,
        @Nullable String fingerprint,
        @Nullable String types,
        @Nullable Map<Integer, List<String>> marks,
        List<Slice> slices) {
    public Part {
        requireNonNull(table, "table");
        columns = List.copyOf(columns);
        slices = List.copyOf(slices);
    }

    public long rows() {
        return slices.stream().mapToLong(Slice::rows).sum();
    }

    public Stream<Chunk> chunks() {
        return slices.stream().flatMap(slice -> slice.chunks().stream());
    }
}
