package duet.warehouse.shape;

import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.shape.Distribution;
import duet.model.shape.Relation;
import duet.warehouse.Session;
import duet.warehouse.dialect.Capability;
import duet.warehouse.dialect.Phrase;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The standby, for the length of one load.
 *
 * @param width its number of segments, or 0 on PostgreSQL
 */
record Standby(Session session, int width) {
    private static final String ON_COORDINATOR = "perform pg_temp.duet_patch();";
    private static final String ON_SEGMENTS = "perform pg_temp.duet_patch() from gp_dist_random('gp_id');";

    static Standby of(Session session) {
        int width = session.list(session.sql(Phrase.SEGMENT_COUNT), row -> row.getInt(1)).stream()
                .findFirst()
                .orElse(0);
        return new Standby(session, width);
    }

    boolean has(Capability capability) {
        return session.has(capability);
    }

    /** How a relation of the primary is to be distributed here. */
    @Nullable
    Distribution distributionFor(Relation wanted) {
        Distribution distribution = wanted.structure().distribution();
        return distribution == null || width == 0 ? null : distribution.on(width);
    }

    /** The database's own tablespace, as SQL. */
    String defaultTablespace() {
        return session.one(
                "select quote_ident(spcname) from pg_tablespace t, pg_database d"
                        + " where t.oid = d.dattablespace and d.datname = current_database()",
                row -> row.getString(1));
    }

    /**
     * Statements that run an UPDATE of the catalog on the coordinator and on every segment. It is the last resort, for
     * the few flags that no DDL sets.
     */
    String patch(String update) {
        return patch(update, ON_COORDINATOR + ON_SEGMENTS);
    }

    String patchCoordinator(String update) {
        return patch(update, ON_COORDINATOR);
    }

    /** For what matters only where rows are stored. On a coordinator an UPDATE locks the whole catalog until the commit. */
    String patchSegments(String update) {
        return patch(update, ON_SEGMENTS);
    }

    private String patch(String update, String calls) {
        return session.sql(Phrase.PATCH, update, Sql.literal("begin " + update + "; end"), calls);
    }

    /** Runs work that may fail without harm. A lock or a site that is not to be had still ends the load. */
    Optional<DuetException> attempt(Runnable work) {
        Optional<DuetException> failure = session.attempt(work);
        if (failure.isPresent() && failure.get().problem() == Problem.BUSY) {
            throw failure.get();
        }
        return failure;
    }

    Optional<DuetException> attempt(String sql) {
        return attempt(() -> session.execute(sql));
    }
}
