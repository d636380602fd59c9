package duet.warehouse.load;

import duet.model.Sql;
import duet.warehouse.Session;
import java.util.List;
import java.util.function.Supplier;

/** The settings of a load's transaction. */
public final class LoadSettings {
    private LoadSettings() {}

    /** No trigger fires. A load that waits for a lock holds up every new reader, so it soon gives up and comes back. */
    public static void begin(Session session) {
        session.begin();
        session.defer("set local lock_timeout = '250ms'");
        session.defer("set local session_replication_role = replica");
    }

    /** Once readers wait for this load, one that holds another of its tables would be the victim if it waited in turn. */
    public static void stopWaitingForLocks(Session session) {
        session.defer("set local lock_timeout = '1ms'");
    }

    /** For work on tables that it has locked, and on temporary ones. Other loads hold the catalogs for a moment, but no reader does. */
    public static void waitingForCatalogs(Session session, Runnable work) {
        Supplier<List<String>> before =
                session.later("select current_setting('lock_timeout')", row -> row.getString(1));
        session.defer("set local lock_timeout = '2s'");
        work.run();
        session.defer("set local lock_timeout = " + Sql.literal(before.get().get(0)));
    }

    public static void fireTriggers(Session session) {
        session.execute("set local session_replication_role = origin");
    }
}
