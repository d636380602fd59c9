package duet.warehouse.heaps;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.math.LongMath;
import duet.model.RowKey;
import duet.warehouse.CopySql;
import duet.warehouse.Session;
import duet.warehouse.change.Physical;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/** A tally for each group of a heap's keys. Two of them show where rows have vanished, though nobody has kept the keys. */
public final class Buckets {
    /** A deleted row costs the keys of its bucket. */
    private static final int ROWS_EACH = 64;

    /** They take 4 MB, and three times that while they are compared. */
    private static final int MOST = 1 << 18;

    private static final int COUNT_BITS = 44;

    // One value, since the driver would spend ten times the memory on as many rows.
    // The empty branch hides the key from the planner, which would otherwise expect a group for each row,
    // and so use one process.
    private static final String SCAN = """
            select string_agg(int8send((cell::bigint << %d) | row_count) || int8send(digest), ''::bytea) as cells from (
              select cell, count(*) as row_count, %s as digest
              from (select %s, %s from %5$s union all select 0, 0, 0 from %5$s where false) hashed (cell, first, second)
              group by cell) cells""";

    private final ByteBuffer tallies;

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    Buckets(byte[] stored) {
        tallies = ByteBuffer.wrap(stored);
    }

    Buckets(int size) {
        this(new byte[2 * Long.BYTES * size]);
    }

    public static Buckets of(Session session, Physical table, UniqueKey key, long rows) {
        if (key.columns().isEmpty()) {
            Buckets one = new Buckets(1);
            one.set(0, new Tally(rows, 0));
            return one;
        }
        RowKey sql = key.in(sizeFor(rows));
        return scan(session, table, sql, sql.bucket(), sizeFor(rows));
    }

    /** {@code cell} is SQL for a number below {@code size}. */
    static Buckets scan(Session session, Physical table, RowKey key, String cell, int size) {
        RowKeys.prepare(session, key);
        Buckets buckets = new Buckets(size);
        String query = SCAN.formatted(
                COUNT_BITS,
                Tally.digestSql(List.of("first", "second")),
                cell,
                String.join(", ", key.hashes()),
                CopySql.rowsOf(table.table()));
        table.reader().forEach(session, query, row -> {
            ByteBuffer cells = ByteBuffer.wrap(requireNonNullElse(row.getBytes(1), new byte[0]));
            while (cells.hasRemaining()) {
                long head = cells.getLong();
                buckets.set((int) (head >>> COUNT_BITS), new Tally(head & ((1L << COUNT_BITS) - 1), cells.getLong()));
            }
        });
        return buckets;
    }

    /** Whether they are about as many as their rows would get now. */
    public boolean areEnough() {
        return sizeFor(total().rows()) <= 2 * size();
    }

    public int size() {
        return tallies.capacity() / (2 * Long.BYTES);
    }

    public Tally total() {
        return IntStream.range(0, size()).mapToObj(this::get).reduce(Tally.NONE, Tally::plus);
    }

    Tally get(int bucket) {
        return new Tally(
                tallies.getLong(2 * Long.BYTES * bucket), tallies.getLong(2 * Long.BYTES * bucket + Long.BYTES));
    }

    void set(int bucket, Tally tally) {
        tallies.putLong(2 * Long.BYTES * bucket, tally.rows())
                .putLong(2 * Long.BYTES * bucket + Long.BYTES, tally.digest());
    }

    @JsonValue
    byte[] stored() {
        return tallies.array();
    }

    private static int sizeFor(long rows) {
        return (int) Math.min(MOST, LongMath.ceilingPowerOfTwo(1 + rows / ROWS_EACH));
    }
}
