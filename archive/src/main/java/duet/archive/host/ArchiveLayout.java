package duet.archive.host;

import duet.model.Chunk;
import duet.model.Folder;
import duet.model.Problem;
import duet.model.Store;
import java.io.IOException;

/** The keys of an archive's files. None holds a table's name, which could be anything. */
public final class ArchiveLayout {
    /** Tells an archive from the empty mount point of one. */
    public static final String MARKER = "duet-archive.json";

    public static final String CHUNKS = "chunks";
    public static final String MANIFESTS = "manifests";

    private ArchiveLayout() {}

    public static String keyOf(Chunk chunk) {
        return CHUNKS + "/" + chunk.key();
    }

    public static String manifestOf(Folder version) {
        return MANIFESTS + "/" + version + ".json";
    }

    public static void requireMarker(Store store, ArchiveLocation location) throws IOException {
        if (store.size(MARKER).isEmpty()) {
            throw Problem.UNAVAILABLE.error(
                    location + " has no " + MARKER + ". Mount the archive there or, for a new one, run: duet init");
        }
    }
}
