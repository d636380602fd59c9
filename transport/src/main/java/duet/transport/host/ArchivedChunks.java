package duet.transport.host;

import duet.model.Chunk;
import java.io.IOException;
import java.io.InputStream;

/** Opens a chunk in the archive of a name. */
@FunctionalInterface
public interface ArchivedChunks {
    InputStream open(String archive, Chunk chunk) throws IOException;
}
