package duet.warehouse.heaps;

import duet.model.RowKey;
import duet.model.shape.StoredTable;
import duet.warehouse.CopySql;
import duet.warehouse.Session;
import duet.warehouse.code.Reader;
import duet.warehouse.code.Readers;
import java.util.List;

/** A number of rows and the digest of their keys. Tallies can be added, in any order. */
public record Tally(long rows, long digest) {
    public static final Tally NONE = new Tally(0, 0);

    /** The digest's bits, few enough that SQL can compute it without an overflow. */
    private static final long MASK = (1L << 62) - 1;

    public Tally {
        digest &= MASK;
    }

    /** Of a whole table. */
    public static Tally of(Session session, StoredTable table, RowKey key) {
        RowKeys.prepare(session, key);
        return Readers.of(session, List.of(table.name()))
                .getOrDefault(table.name(), Reader.DIRECT)
                .one(
                        session,
                        "select count(*) as row_count, " + digestSql(key.hashes()) + " as digest from "
                                + CopySql.rowsOf(table),
                        row -> new Tally(row.getLong(1), row.getLong(2)));
    }

    /** An aggregate of a key's hashes. */
    static String digestSql(List<String> hashes) {
        return "((sum(%s) & %d) << 32) + (sum(%s) & %d)".formatted(hashes.get(0), MASK >> 32, hashes.get(1), MASK);
    }

    public Tally plus(Tally other) {
        return new Tally(rows + other.rows, digest + other.digest);
    }
}
