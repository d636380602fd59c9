package duet.formats.rows.host;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Follows rows of text, since COPY text escapes every other newline. Every dumped byte passes here, so it takes eight at a time. */
final class Newlines implements RowEnds {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final long NEWLINES = 0x0A0A0A0A0A0A0A0AL;
    private static final long LOW_BITS = 0x7F7F7F7F7F7F7F7FL;

    private long rows;
    private boolean atRowEnd = true;

    @Override
    public int take(byte[] bytes, int from, int enough, int to) {
        int stop = enough;
        while (stop < to && bytes[stop - 1] != '\n') {
            stop++;
        }
        rows += count(bytes, from, stop);
        atRowEnd = bytes[stop - 1] == '\n';
        return stop;
    }

    @Override
    public long rows() {
        return rows;
    }

    @Override
    public boolean atRowEnd() {
        return atRowEnd;
    }

    private static int count(byte[] bytes, int from, int to) {
        int count = 0;
        int i = from;
        for (; i + Long.BYTES <= to; i += Long.BYTES) {
            long zeroAtNewlines = (long) LONGS.get(bytes, i) ^ NEWLINES;
            count += Long.bitCount(~(((zeroAtNewlines & LOW_BITS) + LOW_BITS) | zeroAtNewlines | LOW_BITS));
        }
        for (; i < to; i++) {
            count += bytes[i] == '\n' ? 1 : 0;
        }
        return count;
    }
}
