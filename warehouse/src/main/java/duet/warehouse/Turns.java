package duet.warehouse;

import duet.model.Problem;
import duet.model.TableName;
import java.util.Collection;
import java.util.List;

/** Lets only one dump, or one load, work on a table at a time, even if two controllers believe that they lead. */
public final class Turns {
    private static final int KEY_SPACE = 0x64756574;

    private Turns() {}

    /** Takes the turn until {@link #release}, or throws. It needs no transaction, and so takes no snapshot. */
    public static void take(Session session, Collection<TableName> tables) {
        List<String> refused = session.list(
                "select name from unnest(?) name where not pg_try_advisory_lock(" + KEY_SPACE + ", hashtext(name))",
                row -> row.getString(1),
                tables);
        if (!refused.isEmpty()) {
            throw Problem.BUSY.error(TableName.parse(refused.get(0)), "another job is working on it");
        }
    }

    public static void release(Session session) {
        session.execute("select pg_advisory_unlock_all()");
    }
}
