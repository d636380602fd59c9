package duet.formats.rows.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Follows binary rows. Each has two bytes for its number of values, and each value four for its length. */
final class Tuples implements RowEnds {
    static final byte[] HEADER = Arrays.copyOf("PGCOPY\n\377\r\n".getBytes(ISO_8859_1), 19);
    static final int TRAILER_BYTES = 2;

    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

    private long rows;

    /** Those of the present row whose lengths are still to come, or -1 before its number of values is known. */
    private int values = -1;

    private int toSkip;
    private int number;
    private int bytesOfNumber;

    @Override
    public int take(byte[] bytes, int from, int enough, int to) {
        int at = from;
        while (at < to) {
            if (toSkip > 0) {
                int skipped = Math.min(toSkip, to - at);
                toSkip -= skipped;
                at += skipped;
            } else if (values > 0 && bytesOfNumber == 0 && to - at >= Integer.BYTES) {
                at = takeValues(bytes, at, to);
            } else {
                takeByteOfNumber(bytes[at++]);
            }
            if (values == 0 && toSkip == 0) {
                rows++;
                values = -1;
                if (at >= enough) {
                    break;
                }
            }
        }
        return at;
    }

    @Override
    public long rows() {
        return rows;
    }

    @Override
    public boolean atRowEnd() {
        return values < 0 && bytesOfNumber == 0;
    }

    /** Nearly every byte passes here. */
    private int takeValues(byte[] bytes, int from, int to) {
        long at = from;
        int left = values;
        for (; left > 0 && at + Integer.BYTES <= to; left--) {
            at += Integer.BYTES + Math.max(0, (int) INTS.get(bytes, (int) at));
        }
        values = left;
        toSkip = (int) Math.max(0, at - to);
        return (int) Math.min(at, to);
    }

    private void takeByteOfNumber(byte next) {
        number = (bytesOfNumber == 0 ? 0 : number << Byte.SIZE) | (next & 0xFF);
        if (++bytesOfNumber == (values < 0 ? Short.BYTES : Integer.BYTES)) {
            bytesOfNumber = 0;
            toSkip = values < 0 ? 0 : Math.max(0, number);
            values = values < 0 ? number : values - 1;
        }
    }
}
