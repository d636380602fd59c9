package duet.warehouse.load;

import duet.warehouse.Session;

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

    public static void fireTriggers(Session session) {
        session.execute("set local session_replication_role = origin");
    }
}
