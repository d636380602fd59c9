package duet.formats.rows.host;

import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.common.io.CountingOutputStream;
import duet.model.Chunk;
import duet.model.Folder;
import duet.model.Problem;
import duet.transport.host.Spool;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Cuts one stream of COPY text into chunks of whole rows, in constant memory however long a row is. */
final class ChunkCutter {
    static final long CHUNK_BYTES = 32 << 20;
    private static final int BUFFER_BYTES = 1 << 17;

    private final Spool spool;
    private final long chunkBytes;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int start;
    private int end;

    ChunkCutter(Spool spool, long chunkBytes) {
        this.spool = spool;
        this.chunkBytes = chunkBytes;
    }

    List<Chunk> cut(InputStream rows, Folder folder, String stem, Consumer<Chunk> onChunk) throws IOException {
        List<Chunk> chunks = new ArrayList<>();
        while (fill(rows)) {
            String file = stem + "-" + chunks.size() + ".zst";
            AtomicReference<Chunk> written = new AtomicReference<>();
            spool.write(folder, file, out -> written.set(compress(rows, out, folder, file)));
            chunks.add(requireNonNull(written.get()));
            onChunk.accept(Iterables.getLast(chunks));
        }
        return chunks;
    }

    private Chunk compress(InputStream rows, OutputStream out, Folder folder, String file) throws IOException {
        CountingOutputStream counted = new CountingOutputStream(out);
        HashingOutputStream hashed = new HashingOutputStream(Hashing.sha256(), counted);
        long rawBytes = 0;
        long lines = 0;
        boolean atRowEnd = false;
        try (ZstdOutputStreamNoFinalizer zstd =
                new ZstdOutputStreamNoFinalizer(hashed, RecyclingBufferPool.INSTANCE, 1)) {
            zstd.setChecksum(true);
            while (!(atRowEnd && rawBytes >= chunkBytes) && fill(rows)) {
                int stop = rawBytes + end - start < chunkBytes
                        ? end
                        : afterNextRowEnd(start + (int) Math.max(0, chunkBytes - rawBytes - 1));
                zstd.write(buffer, start, stop - start);
                lines += Newlines.count(buffer, start, stop);
                rawBytes += stop - start;
                atRowEnd = buffer[stop - 1] == '\n';
                start = stop;
            }
        }
        if (!atRowEnd) {
            throw Problem.FAILED.error("the server's COPY stopped in the middle of a row");
        }
        return new Chunk(
                folder, file, lines, rawBytes, counted.getCount(), hashed.hash().toString());
    }

    private int afterNextRowEnd(int from) {
        for (int i = from; i < end; i++) {
            if (buffer[i] == '\n') {
                return i + 1;
            }
        }
        return end;
    }

    private boolean fill(InputStream rows) throws IOException {
        if (start == end) {
            start = 0;
            end = Math.max(0, rows.read(buffer));
        }
        return start < end;
    }
}
