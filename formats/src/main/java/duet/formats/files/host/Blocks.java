package duet.formats.files.host;

import duet.model.DuetException;
import duet.model.Problem;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/** Reads a stretch of an append-optimized file in runs of whole blocks, and checks both checksums of each. */
final class Blocks implements Closeable {
    /** No run is longer than the server's largest block with its header. */
    static final int LONGEST_RUN = (2 << 20) + 64;

    private static final int USUAL_RUN = 256 << 10;
    /** Two words of lengths, the checksum of all that follows these 16 bytes, and that of the first 12. */
    private static final int HEADER = 16;

    private static final int SMALL = 1;
    private static final int LARGE = 2;
    private static final int DENSE = 3;
    private static final int BULK_DENSE = 4;
    private static final int HAS_FIRST_ROW = 1 << 27;
    private static final int BITS_21 = (1 << 21) - 1;
    private static final int BITS_30 = (1 << 30) - 1;

    private final Path path;
    private final RandomAccessFile file;
    private final long end;
    private final Rows rows;
    private final CRC32C checksum = new CRC32C();
    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private long position;
    private int compressedBytes;
    /** What is still to come of a value that spans blocks. */
    private long unfinished;

    /** Is told of each block's rows. */
    interface Rows {
        void add(long first, int count);
    }

    /** {@code compressed} says whether the server has compressed most of it. */
    record Run(ByteBuffer bytes, boolean compressed) {}

    Blocks(Path path, long start, long end, Rows rows) throws IOException {
        this.path = path;
        this.position = start;
        this.end = end;
        this.rows = rows;
        if (path.toFile().length() < end) {
            throw damage("it ends before byte " + end);
        }
        file = new RandomAccessFile(path.toFile(), "r");
    }

    boolean hasNext() {
        return position < end;
    }

    boolean isBetweenRows() {
        return unfinished == 0;
    }

    /** The run is good until the next call. */
    Run next() throws IOException {
        fill(USUAL_RUN);
        int length = lengthAt(0);
        if (length > end - position) {
            throw damage("a block reaches past its end");
        }
        if (length > buffer.limit()) {
            fill(length);
        }
        compressedBytes = 0;
        int taken = 0;
        while (taken + length <= buffer.limit()) {
            take(taken, length);
            taken += length;
            length = taken + HEADER <= buffer.limit() ? lengthAt(taken) : HEADER;
        }
        position += taken;
        return new Run(buffer.limit(taken), 2 * compressedBytes > taken);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private void fill(int most) throws IOException {
        int length = (int) Math.min(most, end - position);
        if (length < HEADER) {
            throw damage("a block reaches past its end");
        }
        if (buffer.capacity() < length) {
            buffer = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
        }
        file.seek(position);
        file.readFully(buffer.array(), 0, length);
        buffer.limit(length);
    }

    private int lengthAt(int at) {
        int kind = buffer.getInt(at) >>> 28;
        if (!matches(at, HEADER - Integer.BYTES, buffer.getInt(at + 12)) || kind < SMALL || kind > BULK_DENSE) {
            throw damage("the header at byte " + (position + at) + " fails its checksum");
        }
        int content = switch (kind) {
            case LARGE -> 0;
            case DENSE -> buffer.getInt(at) & BITS_21;
            default -> packedLength(at) > 0 ? packedLength(at) : plainLength(at);
        };
        return HEADER
                + (kind == BULK_DENSE ? Long.BYTES : 0)
                + ((buffer.getInt(at) & HAS_FIRST_ROW) != 0 ? Long.BYTES : 0)
                + ((content + 7) & -8);
    }

    private void take(int at, int length) {
        int first = buffer.getInt(at);
        int second = buffer.getInt(at + 4);
        int kind = first >>> 28;
        // The server leaves the row number of a value that spans blocks out of its checksum.
        if (!matches(at + HEADER, kind == LARGE ? 0 : length - HEADER, buffer.getInt(at + 8))) {
            throw damage("the block at byte " + (position + at) + " fails its checksum");
        }
        compressedBytes += (kind == SMALL || kind == BULK_DENSE) && packedLength(at) > 0 ? length : 0;
        if (unfinished > 0) {
            unfinished -= plainLength(at);
            return;
        }
        if ((first & HAS_FIRST_ROW) == 0) {
            throw damage("the block at byte " + (position + at) + " has no row number");
        }
        unfinished = kind == LARGE ? second & BITS_30 : 0;
        rows.add(
                buffer.getLong(at + HEADER + (kind == BULK_DENSE ? Long.BYTES : 0)),
                switch (kind) {
                    case SMALL -> (first >>> 10) & 0x3FFF;
                    case LARGE -> ((first & 0x7FFFFF) << 2) | (second >>> 30);
                    case DENSE -> second & BITS_30;
                    default -> buffer.getInt(at + HEADER + 4) & BITS_30;
                });
    }

    private int plainLength(int at) {
        return ((buffer.getInt(at) & 0x3FF) << 11) | (buffer.getInt(at + 4) >>> 21);
    }

    private int packedLength(int at) {
        return buffer.getInt(at + 4) & BITS_21;
    }

    /** The server leaves out CRC-32C's final inversion. */
    private boolean matches(int from, int length, int expected) {
        checksum.reset();
        checksum.update(buffer.array(), from, length);
        return ~(int) checksum.getValue() == expected;
    }

    DuetException damage(String what) {
        return Problem.FAILED.error("the table's file " + path + " is damaged: " + what);
    }
}
