package duet.formats.files.host;

import com.google.common.base.Preconditions;
import duet.model.Problem;
import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.Objects;
import java.util.SortedMap;
import java.util.stream.LongStream;

/** Reads a file's visibility map. Each entry is a compressed bitmap of the deleted rows among 32,768. */
public final class HiddenRows {
    private static final int ROWS_PER_ENTRY = 1 << 15;
    private static final int VERSION = 1;
    private static final int BITS_BEFORE_HEADER = Integer.SIZE;

    private final SortedMap<Long, String> entries;
    private long decodedFirst = -1;
    private BitSet decoded = new BitSet();

    public HiddenRows(SortedMap<Long, String> entries) {
        this.entries = entries;
    }

    /** The entries that speak of any row from the first to the last. */
    SortedMap<Long, String> entriesFor(long first, long last) {
        return entries.subMap(first - first % ROWS_PER_ENTRY, last + 1);
    }

    /** How many rows are hidden from the first to the last. */
    long count(long first, long last) {
        return entriesFor(first, last).keySet().stream()
                .mapToLong(start -> bitsOf(start)
                        .get((int) Math.max(0, first - start), (int) Math.min(ROWS_PER_ENTRY, last + 1 - start))
                        .cardinality())
                .sum();
    }

    /** The numbers of the rows up to the last that are hidden here and not there, found as they are asked for. */
    public LongStream without(HiddenRows other, long last) {
        return entriesFor(0, last).keySet().stream()
                .filter(start -> !Objects.equals(entries.get(start), other.entries.get(start)))
                .flatMapToLong(start -> {
                    BitSet own = (BitSet) bitsOf(start).clone();
                    own.andNot(other.bitsOf(start));
                    return own.stream().mapToLong(bit -> start + bit).filter(row -> row <= last);
                });
    }

    private BitSet bitsOf(long start) {
        if (start != decodedFirst) {
            String entry = entries.get(start);
            decoded = entry == null ? new BitSet() : decode(HexFormat.of().parseHex(entry));
            decodedFirst = start;
        }
        return decoded;
    }

    private static BitSet decode(byte[] entry) {
        try {
            Preconditions.checkArgument(entry[0] == VERSION);
            Bits bits = new Bits(entry);
            boolean compressed = bits.take(4) >= 8;
            ByteBuffer words =
                    ByteBuffer.allocate(Integer.BYTES * bits.take(12)).order(ByteOrder.LITTLE_ENDIAN);
            if (!compressed) {
                words.put(entry, bits.position / Byte.SIZE, words.capacity());
            }
            for (int word = 0; words.hasRemaining(); ) {
                int kind = bits.take(2);
                int times = kind == 2 ? bits.take(8) + 1 : 1;
                word = switch (kind) {
                    case 0 -> 0;
                    case 1 -> -1;
                    case 2 -> word;
                    default -> bits.take(Integer.SIZE);
                };
                for (int i = 0; i < times; i++) {
                    words.putInt(word);
                }
            }
            return BitSet.valueOf(words.array());
        } catch (IllegalArgumentException | IndexOutOfBoundsException | BufferOverflowException e) {
            throw Problem.FAILED.error("its visibility map is damaged", e);
        }
    }

    /** The highest bit of each byte comes first. */
    private static final class Bits {
        private final byte[] bytes;
        private int position = BITS_BEFORE_HEADER;

        Bits(byte[] bytes) {
            this.bytes = bytes;
        }

        int take(int count) {
            int value = 0;
            for (int i = 0; i < count; i++, position++) {
                value = (value << 1) | ((bytes[position / Byte.SIZE] >> (7 - position % Byte.SIZE)) & 1);
            }
            return value;
        }
    }
}
