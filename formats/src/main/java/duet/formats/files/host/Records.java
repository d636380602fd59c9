package duet.formats.files.host;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import com.google.common.base.Preconditions;
import com.google.common.primitives.Bytes;
import duet.model.Problem;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * What the chunks of files consist of. A record has three big-endian integers, its column, its length and the length that is
 * stored, and then those bytes. If the lengths differ, they are a zstd frame.
 */
final class Records {
    /** In the place of a column: the last record of a slice, which describes it in JSON. */
    static final int DESCRIPTION = -1;

    private static final int LONGEST = 32 << 20;
    private static final int MOST_COLUMNS = 1600;

    private byte[] plain = new byte[0];
    private byte[] packed = new byte[0];

    /** Takes a record's bytes, which are good only during the call. */
    interface Taker {
        void take(int column, byte[] bytes, int length) throws IOException;
    }

    void write(DataOutputStream out, int column, byte[] bytes, int length, boolean compress) throws IOException {
        int stored = length;
        if (compress) {
            packed = Bytes.ensureCapacity(packed, (int) Zstd.compressBound(length), 0);
            stored = (int) Math.min(length, Zstd.compressByteArray(packed, 0, packed.length, bytes, 0, length, 1));
        }
        out.write(ByteBuffer.allocate(3 * Integer.BYTES)
                .putInt(column)
                .putInt(length)
                .putInt(stored)
                .array());
        out.write(stored < length ? packed : bytes, 0, stored);
    }

    void read(InputStream chunk, Taker taker) throws IOException {
        DataInputStream in = new DataInputStream(chunk);
        for (byte[] header = in.readNBytes(3 * Integer.BYTES);
                header.length > 0;
                header = in.readNBytes(3 * Integer.BYTES)) {
            ByteBuffer numbers = ByteBuffer.wrap(Arrays.copyOf(header, 3 * Integer.BYTES));
            int column = numbers.getInt();
            int length = numbers.getInt();
            int stored = numbers.getInt();
            if (column < DESCRIPTION
                    || column >= MOST_COLUMNS
                    || stored <= 0
                    || stored > length
                    || length > (column == DESCRIPTION ? LONGEST : Blocks.LONGEST_RUN)) {
                throw Problem.DAMAGED.error("a chunk of files has an impossible record");
            }
            taker.take(column, contentOf(in, length, stored), length);
        }
    }

    private byte[] contentOf(DataInputStream in, int length, int stored) throws IOException {
        packed = Bytes.ensureCapacity(packed, stored, 0);
        if (in.readNBytes(packed, 0, stored) < stored) {
            throw Problem.DAMAGED.error("a chunk of files ends in the middle of a record");
        }
        if (stored == length) {
            return packed;
        }
        plain = Bytes.ensureCapacity(plain, length, 0);
        try {
            Preconditions.checkState(Zstd.decompressByteArray(plain, 0, length, packed, 0, stored) == length);
        } catch (ZstdException | IllegalStateException e) {
            throw Problem.DAMAGED.error("a chunk of files has a record that cannot be unpacked", e);
        }
        return plain;
    }
}
