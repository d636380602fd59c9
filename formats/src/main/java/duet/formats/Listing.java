package duet.formats;

import duet.model.Chunk;
import duet.model.Piece;
import duet.model.Slice;
import duet.model.SliceList;
import duet.transport.host.ChunkLists;
import java.util.List;

/** Keeps a manifest small: of a part with many chunks it names only a list. */
public final class Listing {
    /** The chunks that a manifest names itself for one table, beside one for each part. */
    private static final int MOST_NAMED = 2048;

    private Listing() {}

    public static List<Piece> of(Workplace place, Dumper.Order order, List<Piece> earlier, List<Slice> slices) {
        int room = MOST_NAMED / order.siblings()
                - earlier.stream().mapToInt(piece -> piece.files().size()).sum();
        if (slices.stream().mapToInt(Slice::chunkCount).sum() <= Math.max(1, room)) {
            return List.copyOf(slices);
        }
        Chunk list = place.callCoordinator(
                new ChunkLists.WriteList(order.folder(), place.job().nextStream() + "-list.zst", slices));
        return List.of(SliceList.of(place.topology().coordinator(), list, slices));
    }
}
