package duet.formats.files;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import duet.formats.Dumper;
import duet.formats.files.host.HiddenRows;
import duet.model.Format;
import duet.model.Part;
import duet.model.Piece;
import duet.model.files.FileMark;
import duet.model.files.StoredFile;
import duet.model.shape.Placement;
import duet.warehouse.change.Physical;
import duet.warehouse.files.RemovedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a part's files stand to those of an earlier version. Files only grow, and a deletion only hides a row.
 *
 * @param marks the earlier version's, by segment and number
 * @param removed the rows that it has, and that are hidden now
 */
record Growth(Part base, Map<List<Integer>, FileMark> marks, List<RemovedRows.Place> removed) {
    /** They are named in one statement. */
    private static final int MOST_REMOVED = 250_000;
    /** A restore deletes those of a whole chain. */
    private static final int MOST_REMOVED_IN_CHAIN = 1_000_000;
    /** Past this share of the rows, finding them on both sites costs more than a full copy saves. */
    private static final int REMOVED_SHARE = 10;

    /** Empty unless a version can build on the earlier one, and gains by that. An agent has yet to compare the stamps. */
    static Optional<Growth> of(FileChoice.Chosen part, List<StoredFile> files, long smallTableBytes) {
        Dumper.Order order = part.order();
        Part base = order.base().orElse(null);
        if (base == null
                || !(base.format() instanceof Format.SegmentFiles earlier)
                || earlier.marks().isEmpty()) {
            return Optional.empty();
        }
        Map<List<Integer>, StoredFile> now = Maps.uniqueIndex(files, Growth::keyOf);
        long allowance = !part.fit().printsExactly() ? 0 : allowance(order, base, smallTableBytes);
        List<RemovedRows.Place> removed = new ArrayList<>();
        for (FileMark mark : earlier.marks()) {
            StoredFile file = now.get(keyOf(mark.file()));
            if (file == null || !hasGrown(mark.file(), file) || !addRemoved(mark, file, removed, allowance)) {
                return Optional.empty();
            }
        }
        return Optional.of(new Growth(base, Maps.uniqueIndex(earlier.marks(), mark -> keyOf(mark.file())), removed));
    }

    @Nullable
    FileMark markOf(StoredFile file) {
        return marks.get(keyOf(file));
    }

    private static List<Integer> keyOf(StoredFile file) {
        return List.of(file.segment(), file.number());
    }

    private static boolean hasGrown(StoredFile then, StoredFile now) {
        return then.ends().size() == now.ends().size()
                && Streams.zip(then.ends().stream(), now.ends().stream(), Long::compare)
                        .allMatch(order -> Integer.signum(order) == Long.signum(then.rows() - now.rows()))
                && then.rows() <= now.rows();
    }

    /** A replicated table's rows cannot be told apart on the standby, and a query would run the code in a table's indexes. */
    private static long allowance(Dumper.Order order, Part base, long smallTableBytes) {
        Physical source = order.source();
        if (source.table().placement() == Placement.REPLICATED
                || source.reader().hasCode()
                || base.slices().stream().mapToLong(Piece::rawBytes).sum() < smallTableBytes) {
            return 0;
        }
        long inChain = base.slices().stream()
                .filter(base.format()::removes)
                .mapToLong(Piece::rows)
                .sum();
        return Math.max(
                0, Math.min(MOST_REMOVED, Math.min(MOST_REMOVED_IN_CHAIN, base.rows() / REMOVED_SHARE) - inChain));
    }

    private static boolean addRemoved(FileMark mark, StoredFile file, List<RemovedRows.Place> removed, long allowance) {
        if (FileMark.digestOf(file.hidden().headMap(mark.lastRow() + 1)).equals(mark.hiddenDigest())) {
            return true;
        }
        HiddenRows then = new HiddenRows(mark.file().hidden());
        HiddenRows now = new HiddenRows(file.hidden());
        if (!FileMark.digestOf(mark.file().hidden()).equals(mark.hiddenDigest())
                || then.without(now, mark.lastRow()).findAny().isPresent()) {
            return false;
        }
        now.without(then, mark.lastRow())
                .limit(allowance + 1 - removed.size())
                .forEach(row -> removed.add(new RemovedRows.Place(file.segment(), file.number(), row)));
        return removed.size() <= allowance;
    }
}
