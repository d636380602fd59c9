package duet.model;

import static java.util.Objects.requireNonNull;

import java.util.List;

/**
 * One segment's rows of a part, or all of its rows if they went through the coordinator.
 *
 * @param segment the content id, or {@link Topology#COORDINATOR}
 * @param host whose spool the chunks were written to
 */
public record Slice(int segment, String host, List<Chunk> chunks) {
    public Slice {
        requireNonNull(host, "host");
        chunks = List.copyOf(chunks);
    }

    public long rows() {
        return chunks.stream().mapToLong(Chunk::rows).sum();
    }
}
