package duet.formats.rows.host;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.google.common.collect.Lists;
import duet.model.Chunk;
import duet.model.Problem;
import duet.transport.host.ChunkReader;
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
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Feeds one segment, stream after stream. */
public final class SliceFeeder {
    private static final int BUFFER_BYTES = 1 << 16;

    private final Spool spool;
    private final ChunkReader chunks;
    private final Jobs jobs;
    private final Map<Pipe, OutputStream> unfinished = new ConcurrentHashMap<>();

    /** Lists one segment's streams in the order of their statements. The chunks are in the archive, or else in the spool. */
    public record FeedSlices(List<Feed> feeds, @Nullable String archive) implements Call<Fed> {
        @Override
        public Class<Fed> replyType() {
            return Fed.class;
        }
    }

    /** Writes plain files in the place of the pipes. The reply is not whole if room is short. */
    public record UnpackSlices(List<Feed> feeds, @Nullable String archive) implements Call<Fed> {
        @Override
        public Class<Fed> replyType() {
            return Fed.class;
        }
    }

    /** A stream and its next chunks, of which there may be none. The {@code last} ones close it. */
    public record Feed(Pipe pipe, List<Chunk> chunks, boolean last) {}

    /** Not whole if the server stopped reading. Its own error then says why. */
    public record Fed(boolean whole) {}

    public SliceFeeder(Spool spool, ChunkReader chunks, Jobs jobs) {
        this.spool = spool;
        this.chunks = chunks;
        this.jobs = jobs;
    }

    public void serve(Handlers handlers) {
        handlers.answer(FeedSlices.class, this::feedPipes);
        handlers.answer(UnpackSlices.class, this::writeFiles);
    }

    private Fed feedPipes(FeedSlices call) throws IOException {
        byte[] buffer = new byte[BUFFER_BYTES];
        for (Feed feed : call.feeds()) {
            Pipe pipe = feed.pipe();
            OutputStream server = unfinished.remove(pipe);
            if (server == null) {
                server = Channels.newOutputStream(jobs.open(pipe, StandardOpenOption.WRITE));
                jobs.hold(pipe.job(), () -> unfinished.remove(pipe));
            }
            if (!pour(feed, call.archive(), server, buffer)) {
                return new Fed(false);
            }
            if (feed.last()) {
                server.close();
            } else {
                unfinished.put(pipe, server);
            }
        }
        return new Fed(true);
    }

    private Fed writeFiles(UnpackSlices call) throws IOException {
        if (!jobs.reserve(
                call.feeds().get(0).pipe().job(),
                spool,
                call.feeds().stream()
                        .flatMap(feed -> feed.chunks().stream())
                        .mapToLong(Chunk::rawBytes)
                        .sum())) {
            return new Fed(false);
        }
        jobs.claim(Lists.transform(call.feeds(), Feed::pipe));
        byte[] buffer = new byte[BUFFER_BYTES];
        for (Feed feed : call.feeds()) {
            try (OutputStream file = jobs.create(feed.pipe())) {
                if (!pour(feed, call.archive(), file, buffer)) {
                    return new Fed(false);
                }
            }
        }
        return new Fed(true);
    }

    /** The pipe stays open until each chunk is checked, so a damaged one is never committed. */
    private boolean pour(Feed feed, @Nullable String archive, OutputStream server, byte[] buffer) throws IOException {
        for (Chunk chunk : feed.chunks()) {
            if (!chunks.read(chunk, archive, in -> unpack(in, chunk, server, buffer))) {
                return false;
            }
        }
        return true;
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
