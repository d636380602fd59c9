package duet.transport.host;

import com.github.luben.zstd.ZstdIOException;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Chunk;
import duet.model.DuetException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Lends a load its chunks, from the spool or from an archive, and throws if one is not whole. */
public record ChunkReader(Spool spool, ArchivedChunks archives) {
    /** Reads a chunk. Nothing that it makes of it may count until {@link ChunkReader#read} has returned. */
    @FunctionalInterface
    public interface Use {
        boolean of(InputStream chunk) throws IOException;
    }

    /** Returns what the use does. Damage is reported as such, and not as whatever it has caused. */
    @CanIgnoreReturnValue
    public boolean read(Chunk chunk, @Nullable String archive, Use use) throws IOException {
        if (archive == null) {
            spool.copy(chunk, OutputStream.nullOutputStream());
            try (InputStream in = spool.open(chunk)) {
                return use.of(in);
            }
        }
        return readOnce(archives.open(archive, chunk), chunk, "in archive " + archive, use);
    }

    /** Checks a chunk while it is used, and closes it. */
    @CanIgnoreReturnValue
    public static boolean readOnce(InputStream in, Chunk chunk, String where, Use use) throws IOException {
        try (in) {
            CheckedChunk stored = new CheckedChunk(in, chunk, where);
            boolean result;
            try {
                result = use.of(stored);
            } catch (ZstdIOException | DuetException e) {
                stored.check();
                throw e;
            }
            stored.check();
            return result;
        }
    }
}
