package duet.formats;

import duet.model.Format;
import duet.model.Piece;
import duet.model.TableName;
import duet.model.shape.StoredTable;
import java.util.List;

/**
 * Rows to put into one physical table.
 *
 * @param root the table that it is part of
 * @param sourceSegments the width of the site that dumped the slices
 * @param freeze whether the table is new or truncated, so that its rows can be made visible to every snapshot
 */
public record Filling(
        TableName root, StoredTable table, Format format, List<Piece> slices, int sourceSegments, boolean freeze) {
    public Filling frozen() {
        return new Filling(root, table, format, slices, sourceSegments, true);
    }

    public long rows() {
        return slices.stream().mapToLong(Piece::rows).sum();
    }

    public long rawBytes() {
        return slices.stream().mapToLong(Piece::rawBytes).sum();
    }

    public boolean isPerSegment() {
        return slices.stream().anyMatch(Piece::isPerSegment);
    }

    public boolean isOpen() {
        return slices.stream().anyMatch(Piece::isOpen);
    }
}
