package duet.warehouse.load;

import com.google.common.base.Stopwatch;
import com.google.common.base.Strings;
import com.google.common.collect.Comparators;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.Threads;
import duet.warehouse.Blocker;
import duet.warehouse.Session;
import duet.warehouse.SessionPool;
import duet.warehouse.dialect.Capability;
import duet.warehouse.dialect.Phrase;
import duet.warehouse.site.SiteClock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Commits a load that would show an older snapshot a table empty, or a mixture of two versions. Such snapshots are waited
 * for as a lock is. A reader that is itself waiting for the load cannot be, so it is cancelled if it keeps its snapshot.
 */
public final class OlderSnapshots {
    private static final Duration PATIENCE = Duration.ofMillis(250);
    private static final Duration LONGEST_PATIENCE = Duration.ofSeconds(30);
    private static final Duration PAUSE = Duration.ofMillis(5);
    private static final String USERS = """
            from pg_stat_activity
            where datname = current_database() and pid <> pg_backend_pid() and usename is not null
              and not (usename = session_user and application_name like 'duet%')""";
    private static final String WAITS_FOR_THIS_LOAD = """
            pid in (select pid from pg_locks l where %1$s and not granted and relation in (
                select relation from pg_locks l where %1$s and pid = pg_backend_pid() and mode = 'AccessExclusiveLock'))""";

    private final Session session;
    private final SessionPool sessions;
    private final Set<TableName> overdue;
    private final Set<TableName> exposed = new TreeSet<>();
    private final Stopwatch sinceStart = Stopwatch.createStarted();
    private boolean ignored;

    /** If one of the {@code overdue} tables is exposed, the sessions in its way are ended. */
    public OlderSnapshots(Session session, SessionPool sessions, Set<TableName> overdue) {
        this.session = session;
        this.sessions = sessions;
        this.overdue = overdue;
    }

    /** For a restore that acts as a user's own statements would. */
    public void ignore() {
        ignored = true;
    }

    /** Throws now rather than after the rows, if a snapshot is in the way already. */
    public void expose(Collection<TableName> tables) {
        if (!ignored && exposed.addAll(tables)) {
            awaitNone(PATIENCE);
        }
    }

    public void commit() {
        if (exposed.isEmpty() || !anyone(users())) {
            commitAndSweep(Duration.ZERO);
            return;
        }
        awaitNone(Comparators.min(
                LONGEST_PATIENCE, PATIENCE.plus(sinceStart.elapsed().dividedBy(10))));
        if (session.has(Capability.SEGMENTS)) {
            SegmentGate.keepShut(sessions, session, () -> commitAndSweep(PATIENCE));
        } else {
            session.execute("select pg_cancel_backend(pid) " + users() + " and " + waitsForThisLoad());
            commitAndSweep(Duration.ZERO);
        }
    }

    private void awaitNone(Duration patience) {
        Stopwatch watch = Stopwatch.createStarted();
        while (true) {
            TableName table = exposed.stream()
                    .filter(overdue::contains)
                    .findFirst()
                    .orElse(exposed.iterator().next());
            lookAgain();
            List<Blocker> holders = session.list(
                    "select pid, usename, application_name " + users() + " and backend_xmin is not null and not "
                            + waitsForThisLoad() + " order by xact_start",
                    row -> new Blocker(table, row.getLong(1), row.getString(2), Strings.nullToEmpty(row.getString(3))));
            if (holders.isEmpty()) {
                return;
            }
            if (watch.elapsed().compareTo(patience) > 0) {
                if (overdue.contains(table)) {
                    holders.forEach(holder -> holder.end(session));
                }
                throw Problem.BUSY.error(
                        table,
                        holders.get(0) + " on " + session.label()
                                + " has a snapshot in which it would be empty or mixed");
            }
            Threads.sleep(PAUSE);
        }
    }

    /** A reader in READ COMMITTED takes a new snapshot once it has its lock, and is given the time for that. */
    private void commitAndSweep(Duration grace) {
        if (exposed.isEmpty()) {
            session.commit();
            return;
        }
        long transaction = session.one("select txid_current() % (1::bigint << 32)", row -> row.getLong(1));
        session.commit();
        String older = users() + " and age(backend_xmin) >= age('" + transaction + "'::xid) and xact_start < "
                + Sql.literal(SiteClock.now(session).toString());
        Stopwatch watch = Stopwatch.createStarted();
        while (anyone(older) && watch.elapsed().compareTo(grace.plusSeconds(1)) < 0) {
            if (watch.elapsed().compareTo(grace) >= 0) {
                session.execute(
                        "select case state when 'active' then pg_cancel_backend(pid) else pg_terminate_backend(pid) end "
                                + older);
            }
            Threads.sleep(PAUSE);
        }
    }

    private boolean anyone(String sessions) {
        lookAgain();
        return !session.list("select " + sessions, row -> true).isEmpty();
    }

    /** A transaction otherwise keeps its first view of the other sessions. */
    private void lookAgain() {
        session.execute("select pg_stat_clear_snapshot()");
    }

    private String users() {
        return USERS + " and " + session.sql(Phrase.IS_CLIENT);
    }

    private String waitsForThisLoad() {
        return WAITS_FOR_THIS_LOAD.formatted(session.sql(Phrase.IS_COORDINATORS_LOCK));
    }
}
