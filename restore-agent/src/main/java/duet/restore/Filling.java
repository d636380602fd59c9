package duet.restore;

import duet.model.Chunk;
import duet.model.Slice;
import duet.model.TableName;
import duet.model.Topology;
import duet.model.shape.StoredTable;
import java.util.List;
import java.util.stream.Stream;

/**
 * Rows to put into one physical table.
 *
 * @param root the table that it is part of
 * @param sourceSegments the width of the site that dumped the slices
 * @param freeze whether the table is new or truncated, so that its rows can be made visible to every snapshot
 */
record Filling(TableName root, StoredTable table, List<Slice> slices, int sourceSegments, boolean freeze) {
    long rows() {
        return slices.stream().mapToLong(Slice::rows).sum();
    }

    Stream<Chunk> chunks() {
        return slices.stream().flatMap(slice -> slice.chunks().stream());
    }

    long rawBytes() {
        return chunks().mapToLong(Chunk::rawBytes).sum();
    }

    boolean isPerSegment() {
        return slices.stream().anyMatch(slice -> slice.segment() != Topology.COORDINATOR);
    }
}
