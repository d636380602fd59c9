package duet.warehouse.load;

import duet.model.Sql;
import duet.warehouse.Cells;
import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
import java.util.List;

/**
 * Greenplum's VACUUM succeeds even where it frees nothing: it keeps an append-optimized table's old files while the table
 * is read, and on Greenplum 6 compacts none while any REPEATABLE READ transaction is open.
 */
final class DeadSpace {
    private static final String AWAITING_DROP =
            "select 1 from gp_dist_random(%s) where state = 2 and tupcount > 0 limit 1";

    private DeadSpace() {}

    /** Whether another VACUUM would shrink the table. Never so for a heap. */
    static boolean remains(Session session, long table) {
        List<String> helpers = session.one(
                "select " + session.sql(Phrase.APPEND_OPTIMIZED_HELPERS) + " as helpers from pg_class c where oid = "
                        + table,
                row -> Cells.texts(row, "helpers"));
        return !helpers.isEmpty()
                && (finds(session, AWAITING_DROP.formatted(Sql.literal(helpers.get(0))))
                        || finds(session, session.sql(Phrase.WORTH_COMPACTING, table)));
    }

    private static boolean finds(Session session, String query) {
        return !session.list(query, row -> true).isEmpty();
    }
}
