package duet.model.files;

import java.util.List;
import java.util.SortedMap;

/**
 * One of a segment's numbered files of an append-optimized table. In a column-oriented one each column has its share of it.
 *
 * @param rows how many it stores, hidden ones too
 * @param ends how far each column's share is committed. A row-oriented table has one.
 * @param hidden the visibility map's entries, in hex, by their first row's number
 */
public record StoredFile(int segment, int number, long rows, List<Long> ends, SortedMap<Long, String> hidden) {
    /** Numbers run up to this. That of a column's share is higher by as much for each column before it. */
    public static final int NUMBERS = 128;

    public StoredFile withHidden(SortedMap<Long, String> others) {
        return new StoredFile(segment, number, rows, ends, others);
    }

    public StoredFile placed(int otherSegment, int otherNumber) {
        return new StoredFile(otherSegment, otherNumber, rows, ends, hidden);
    }
}
