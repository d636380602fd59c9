package duet.warehouse.heaps;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Streams;
import duet.model.RowKey;
import duet.warehouse.CopySql;
import duet.warehouse.Session;
import duet.warehouse.change.Physical;
import java.util.BitSet;

/**
 * What has become of a heap's rows since an earlier dump. A bucket whose old rows are all there has only gained. If its old and
 * new rows together have its earlier keys, the new ones are updates. Any other is swept: a copy keeps only the keys that are left.
 */
public final class Churn {
    private final Physical table;
    private final RowKey key;
    private final String isNew;
    private final Buckets now;

    /** Two bits for each bucket: whether the keys of its old rows are listed, and whether those of its new ones. */
    private final BitSet listed = new BitSet();

    private long added;
    private long removed;
    private long listedKeys;
    private boolean doubtful;

    /** Scans the table. */
    public Churn(Session session, Physical table, RowKey key, String isNew, Buckets earlier) {
        this.table = table;
        this.key = key;
        this.isNew = isNew;
        now = new Buckets(earlier.size());
        Buckets cells = Buckets.scan(session, table, key, cell(), 2 * earlier.size());
        for (int bucket = 0; bucket < earlier.size(); bucket++) {
            compare(bucket, earlier.get(bucket), cells.get(2 * bucket), cells.get(2 * bucket + 1));
        }
    }

    private void compare(int bucket, Tally then, Tally old, Tally fresh) {
        now.set(bucket, old.plus(fresh));
        added += fresh.rows();
        if (!old.equals(then)) {
            boolean updated = now.get(bucket).equals(then);
            doubtful |= old.rows() >= then.rows();
            removed += then.rows() - old.rows();
            listed.set(2 * bucket + (updated ? 1 : 0));
            listedKeys += (updated ? fresh : old).rows();
        }
    }

    public Buckets now() {
        return now;
    }

    /** The rows that are new or changed. */
    public long added() {
        return added;
    }

    /** The earlier rows that have vanished or changed. */
    public long removed() {
        return removed;
    }

    public long listedKeys() {
        return listedKeys;
    }

    /** Whether a row passes for an old one that the earlier dump cannot have had. */
    public boolean isDoubtful() {
        return doubtful;
    }

    /** The query for the lines that {@link RowKeys#remove} takes. */
    public String keysQuery() {
        String swept = listed.stream()
                .filter(cell -> cell % 2 == 0)
                .mapToObj(cell -> "" + cell / 2)
                .collect(joining(","));
        return """
                select case when %s then 'gone' else 'kept' end as fate, null::int as bucket, %s from %s where %s
                union all select 'swept', unnest('{%s}'::int[]), %s""".formatted(
                        isNew,
                        Streams.mapWithIndex(key.values().stream(), (value, place) -> value + " as key_" + place)
                                .collect(joining(", ")),
                        CopySql.rowsOf(table.table()),
                        RowKeys.isAmong(cell(), listed),
                        swept,
                        key.types().stream().map(type -> "null::" + type).collect(joining(", ")));
    }

    /** How many lines that gives. */
    public long keyLines() {
        return listedKeys + listed.stream().filter(cell -> cell % 2 == 0).count();
    }

    private String cell() {
        return key.bucket() + " * 2 + " + isNew + "::int";
    }
}
