package duet.restore.host;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import duet.model.Chunk;
import duet.model.DuetException;
import duet.model.Problem;
import duet.transport.host.Jobs;
import duet.transport.host.Pipe;
import duet.transport.host.Spool;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Feeds one segment, stream after stream. */
public final class SliceFeeder {
    private static final int BUFFER_BYTES = 1 << 16;

    private SliceFeeder() {}

    /** Lists one segment's streams in the order of their statements. The chunks are in the archive, or else in the spool. */
    public record FeedSlices(List<Feed> feeds, @Nullable String archive) implements Call<Fed> {
        @Override
        public Class<Fed> replyType() {
            return Fed.class;
        }
    }

    /** A stream and its chunks, of which there may be none. */
    public record Feed(Pipe pipe, List<Chunk> chunks) {}

    /** Not whole if the server stopped reading. Its own error then says why. */
    public record Fed(boolean whole) {}

    /** Opens a chunk in the archive of a name. */
    @FunctionalInterface
    public interface Archives {
        InputStream open(String archive, Chunk chunk) throws IOException;
    }

    public static void serve(Handlers handlers, Spool spool, Archives archives, Jobs jobs) {
        handlers.answer(FeedSlices.class, call -> {
            byte[] buffer = new byte[BUFFER_BYTES];
            for (Feed feed : call.feeds()) {
                OutputStream server = Channels.newOutputStream(jobs.open(feed.pipe(), StandardOpenOption.WRITE));
                for (Chunk chunk : feed.chunks()) {
                    String archive = call.archive();
                    boolean taken = archive == null
                            ? feed(spool, chunk, server, buffer)
                            : stream(archives, archive, chunk, server, buffer);
                    if (!taken) {
                        return new Fed(false);
                    }
                }
                server.close();
            }
            return new Fed(true);
        });
    }

    private static boolean feed(Spool spool, Chunk chunk, OutputStream server, byte[] buffer) throws IOException {
        // Checked first, so that damage is reported as such and not as a row that the server cannot parse.
        spool.copy(chunk, OutputStream.nullOutputStream());
        return unpack(spool.open(chunk), chunk, server, buffer);
    }

    /** Reads the chunk only once. The pipe stays open until it is checked, so a damaged one is never committed. */
    private static boolean stream(Archives archives, String archive, Chunk chunk, OutputStream server, byte[] buffer)
            throws IOException {
        try (InputStream in = archives.open(archive, chunk)) {
            CheckedChunk stored = new CheckedChunk(in, chunk, "in archive " + archive);
            boolean taken;
            try {
                taken = unpack(stored, chunk, server, buffer);
            } catch (ZstdIOException | DuetException e) {
                stored.check();
                throw e;
            }
            stored.check();
            return taken;
        }
    }

    private static boolean unpack(InputStream packed, Chunk chunk, OutputStream server, byte[] buffer)
            throws IOException {
        long fed = 0;
        try (InputStream rows = new ZstdInputStreamNoFinalizer(packed, RecyclingBufferPool.INSTANCE)) {
            for (int count = rows.read(buffer); count >= 0; count = rows.read(buffer)) {
                try {
                    server.write(buffer, 0, count);
                } catch (IOException brokenPipe) {
                    return false;
                }
                fed += count;
            }
        }
        if (fed != chunk.rawBytes()) {
            throw Problem.DAMAGED.error(
                    "chunk " + chunk.key() + " holds " + fed + " bytes of rows, the manifest says " + chunk.rawBytes());
        }
        return true;
    }
}
