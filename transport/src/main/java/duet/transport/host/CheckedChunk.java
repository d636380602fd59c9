package duet.transport.host;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingInputStream;
import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
import duet.model.Chunk;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Counts and hashes a chunk while it is read. Closing it leaves the source open for {@link #check}. */
final class CheckedChunk extends FilterInputStream {
    private final CountingInputStream counted;
    private final HashingInputStream hashed;
    private final Chunk chunk;
    private final String where;

    CheckedChunk(InputStream source, Chunk chunk, String where) {
        super(source);
        counted = new CountingInputStream(source);
        hashed = new HashingInputStream(Hashing.sha256(), counted);
        in = hashed;
        this.chunk = chunk;
        this.where = where;
    }

    /** Reads the rest, and throws unless all of it was the chunk. */
    void check() throws IOException {
        ByteStreams.exhaust(in);
        chunk.check(counted.getCount(), hashed.hash(), where);
    }

    @Override
    public void close() {}
}
