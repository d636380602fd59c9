package duet.warehouse.site;

import com.google.common.base.Stopwatch;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.Threads;
import duet.model.Units;
import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Keeps users from writing to a site by accident. Duet's own sessions are not bound by it. */
public final class WriteGate {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration PAUSE = Duration.ofMillis(100);

    private WriteGate() {}

    /** It is transactional, and binds the sessions that start after its commit. */
    public static String sql(Session session, boolean readOnly) {
        return "alter database " + Sql.identifier(session.one("select current_database()", row -> row.getString(1)))
                + (readOnly ? " set default_transaction_read_only = on" : " reset default_transaction_read_only");
    }

    public static boolean isClosed(Session session) {
        return session.one("""
                select count(*) > 0 from pg_db_role_setting s join pg_database d on d.oid = s.setdatabase
                where setrole = 0 and datname = current_database() and 'default_transaction_read_only=on' = any (setconfig)""", row -> row.getBoolean(1));
    }

    /** Ends the users' sessions that began before now, idle ones too, and waits until they are gone. */
    public static void endEarlierSessions(Session session) {
        Instant now = SiteClock.now(session);
        // On Greenplum one session may have several processes.
        String query = """
                select pid, pg_terminate_backend(pid) from pg_stat_activity
                where datname = current_database() and usename is not null and backend_start <= ? and pid <> pg_backend_pid()
                  and %1$s not in (select %1$s from pg_stat_activity where usename = session_user and application_name like 'duet %%')""".formatted(session.sql(Phrase.SESSION_ID));
        Stopwatch watch = Stopwatch.createStarted();
        session.list(query, row -> true, now);
        List<Integer> left;
        do {
            // A session that is logging in has read its settings before it is listed.
            Threads.sleep(PAUSE);
            left = session.list(query, row -> row.getInt(1), now);
        } while (!left.isEmpty() && watch.elapsed().compareTo(PATIENCE) < 0);
        if (!left.isEmpty()) {
            throw Problem.BUSY.error(
                    session.label() + ": the sessions with pid " + Units.some(left) + " would not end");
        }
    }

    /** Greenplum prepares transactions of its own, but only on the segments. */
    public static boolean hasPreparedTransactions(Session session) {
        return session.one(
                "select count(*) > 0 from pg_prepared_xacts where database = current_database()",
                row -> row.getBoolean(1));
    }
}
