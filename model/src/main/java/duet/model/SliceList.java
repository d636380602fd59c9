package duet.model;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * Slices that are too many for a manifest, with their totals.
 *
 * @param host whose spool the list was written to
 * @param list the slices as JSON, in a file that is stored and sent like any chunk
 */
public record SliceList(
        String host,
        Chunk list,
        int chunkCount,
        long rows,
        long rawBytes,
        long bytes,
        @JsonProperty("per_segment") boolean isPerSegment)
        implements Piece {
    public SliceList {
        requireNonNull(host, "host");
        requireNonNull(list, "list");
    }

    public static SliceList of(String host, Chunk list, List<Slice> slices) {
        return new SliceList(
                host,
                list,
                slices.stream().mapToInt(Slice::chunkCount).sum(),
                slices.stream().mapToLong(Slice::rows).sum(),
                slices.stream().mapToLong(Slice::rawBytes).sum(),
                slices.stream().mapToLong(Slice::bytes).sum(),
                slices.stream().anyMatch(Slice::isPerSegment));
    }

    @Override
    public List<Slice> open(Reader reader) {
        return reader.read(this);
    }

    @Override
    public List<Chunk> files() {
        return List.of(list);
    }
}
