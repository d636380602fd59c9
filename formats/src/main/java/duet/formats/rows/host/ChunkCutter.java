package duet.formats.rows.host;

import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.common.io.CountingOutputStream;
import duet.model.Chunk;
import duet.model.ChunkKind;
import duet.model.Folder;
import duet.model.Problem;
import duet.transport.host.Spool;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Cuts one stream of COPY data into chunks of whole rows, in constant memory however long a row is. */
final class ChunkCutter {
    static final long CHUNK_BYTES = 32 << 20;
    private static final int BUFFER_BYTES = 1 << 17;

    private final Spool spool;
    private final long chunkBytes;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int start;
    private int end;

    /** The bytes after {@code end} that are held back, since they may be the stream's trailer. */
    private int held;

    ChunkCutter(Spool spool, long chunkBytes) {
        this.spool = spool;
        this.chunkBytes = chunkBytes;
    }

    List<Chunk> cut(InputStream rows, ChunkKind kind, Folder folder, String stream, Consumer<Chunk> onChunk)
            throws IOException {
        boolean binary = kind == ChunkKind.BINARY;
        held = 0;
        if (binary) {
            if (!Arrays.equals(rows.readNBytes(Tuples.HEADER.length), Tuples.HEADER)) {
                throw Problem.FAILED.error("the server's COPY did not start with the header of its binary format");
            }
            held = rows.readNBytes(buffer, end, Tuples.TRAILER_BYTES);
        }
        List<Chunk> chunks = new ArrayList<>();
        while (fill(rows)) {
            String file = kind.stem(stream) + "-" + chunks.size() + ".zst";
            AtomicReference<Chunk> written = new AtomicReference<>();
            spool.write(
                    folder,
                    file,
                    out -> written.set(compress(rows, binary ? new Tuples() : new Newlines(), out, folder, file)));
            chunks.add(requireNonNull(written.get()));
            onChunk.accept(Iterables.getLast(chunks));
        }
        return chunks;
    }

    private Chunk compress(InputStream rows, RowEnds ends, OutputStream out, Folder folder, String file)
            throws IOException {
        CountingOutputStream counted = new CountingOutputStream(out);
        HashingOutputStream hashed = new HashingOutputStream(Hashing.sha256(), counted);
        long rawBytes = 0;
        try (ZstdOutputStreamNoFinalizer zstd =
                new ZstdOutputStreamNoFinalizer(hashed, RecyclingBufferPool.INSTANCE, 1)) {
            zstd.setChecksum(true);
            while (!(ends.atRowEnd() && rawBytes >= chunkBytes) && fill(rows)) {
                int stop =
                        ends.take(buffer, start, (int) Math.min(end, start + Math.max(1, chunkBytes - rawBytes)), end);
                zstd.write(buffer, start, stop - start);
                rawBytes += stop - start;
                start = stop;
            }
        }
        if (!ends.atRowEnd()) {
            throw Problem.FAILED.error("the server's COPY stopped in the middle of a row");
        }
        return new Chunk(
                folder,
                file,
                ends.rows(),
                rawBytes,
                counted.getCount(),
                hashed.hash().toString());
    }

    private boolean fill(InputStream rows) throws IOException {
        if (start == end) {
            System.arraycopy(buffer, end, buffer, 0, held);
            start = 0;
            end = Math.max(0, rows.read(buffer, held, buffer.length - held));
        }
        return start < end;
    }
}
