package duet.model;

import static java.util.Objects.requireNonNull;

import java.util.List;

/**
 * One segment's rows of a part, or all of its rows if they went through the coordinator.
 *
 * @param segment the content id, or {@link Topology#COORDINATOR}
 * @param host whose spool the chunks were written to
 */
public record Slice(int segment, String host, List<Chunk> chunks) implements Piece {
    public Slice {
        requireNonNull(host, "host");
        chunks = List.copyOf(chunks);
    }

    @Override
    public List<Slice> open(Reader reader) {
        return List.of(this);
    }

    @Override
    public List<Chunk> files() {
        return chunks;
    }

    @Override
    public int chunkCount() {
        return chunks.size();
    }

    @Override
    public long rows() {
        return chunks.stream().mapToLong(Chunk::rows).sum();
    }

    @Override
    public long rawBytes() {
        return chunks.stream().mapToLong(Chunk::rawBytes).sum();
    }

    @Override
    public long bytes() {
        return chunks.stream().mapToLong(Chunk::bytes).sum();
    }

    @Override
    public boolean isPerSegment() {
        return segment != Topology.COORDINATOR;
    }
}
