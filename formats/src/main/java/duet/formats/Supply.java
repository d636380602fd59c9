package duet.formats;

import duet.model.Piece;
import duet.transport.host.ChunkLists;
import org.jspecify.annotations.Nullable;

/**
 * Where a load's chunks come from.
 *
 * @param archive one that has all of a version's chunks, or null for the spool, which has those that it wrote itself
 * @param inflow the chunks of open slices, as they arrive
 */
public record Supply(@Nullable String archive, Inflow inflow) {
    public boolean hasEveryChunk() {
        return archive != null;
    }

    public Piece.Reader lists(Workplace place) {
        return list -> place.callCoordinator(new ChunkLists.ReadList(list.list(), archive))
                .slices();
    }
}
