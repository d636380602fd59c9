package duet.formats;

import duet.model.Format;
import duet.model.Piece;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.model.shape.Relation;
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
        TableName root,
        Relation relation,
        StoredTable table,
        Format format,
        List<Piece> slices,
        int sourceSegments,
        boolean freeze) {
    public Filling frozen() {
        return new Filling(root, relation, table, format, slices, sourceSegments, true);
    }

    /** Other pieces, or another table. */
    public Filling into(StoredTable target, Format spelling, List<Piece> pieces) {
        return new Filling(root, relation, target, spelling, pieces, sourceSegments, freeze);
    }

    public long rows() {
        return format.rowsIn(slices);
    }

    public boolean removesRows() {
        return slices.stream().anyMatch(format::removes);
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

    /** Throws unless a site has read as many of its rows as were expected. */
    public void requireRows(String site, long counted, long expected) {
        if (counted != expected) {
            throw Problem.DAMAGED.error(
                    root,
                    site + " read " + Units.count(counted, "row") + " of " + table.name() + ", the manifest says "
                            + Units.count(expected));
        }
    }
}
