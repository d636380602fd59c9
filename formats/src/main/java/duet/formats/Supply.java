package duet.formats;

import com.google.common.collect.Lists;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.Piece;
import duet.transport.host.ChunkLists;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where a load's chunks come from.
 *
 * @param archive one that has all of a version's chunks, or null for the spool
 * @param spooled the versions whose own chunks the spool has
 * @param inflow the chunks of open slices, as they arrive
 */
public record Supply(@Nullable String archive, Set<Folder> spooled, Inflow inflow) {
    public static Supply from(String archive) {
        return new Supply(archive, Set.of(), new Inflow());
    }

    /** A version with open slices takes their chunks from the inflow, and commits once that is sealed. */
    public static Supply spooled(List<Manifest> versions, Inflow inflow) {
        return new Supply(null, Set.copyOf(Lists.transform(versions, Manifest::folder)), inflow);
    }

    public boolean has(Piece piece) {
        return hasEveryChunk() || piece.files().stream().allMatch(chunk -> spooled.contains(chunk.folder()));
    }

    public boolean hasEveryChunk() {
        return archive != null;
    }

    public Piece.Reader lists(Workplace place) {
        return list -> place.callCoordinator(new ChunkLists.ReadList(list.list(), archive))
                .slices();
    }
}
