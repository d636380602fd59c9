package duet.state;

import duet.model.Problem;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.UUID;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.LoggerFactory;

/**
 * Makes one controller the leader. It is a matter of economy: the ledgers and epochs keep two leaders from doing harm.
 * Controllers run on different hosts, so a heartbeat is always judged by the database's own clock.
 */
public final class Leadership implements AutoCloseable {
    /** The start of every controller session's application name. The run's id follows. */
    public static final String APPLICATION = "duet controller ";

    /** Each further database has a lock of its own. */
    private static final String LOCK =
            "hashtext('duet controller' || coalesce(substr(current_schema(), length('duet_state') + 1), ''))";

    private static final String THIS_PROCESS = UUID.randomUUID().toString();

    private final StateDatabase state;
    private final String run;
    private final String process;
    private final Handle lockHolder;

    public Leadership(StateDatabase state, String run) {
        this(state, run, THIS_PROCESS);
    }

    /** A process that has lost the state database comes back as another run, and has not died. */
    public Leadership(StateDatabase state, String run, String process) {
        this.process = process;
        this.state = state;
        this.run = run;
        try {
            lockHolder = state.open();
        } catch (JdbiException e) {
            throw state.translate(e);
        }
    }

    /** SQL for whether any session has the leader's lock. A killed process has lost it at once, long before its heartbeat is old. */
    static String isHeld() {
        return "exists (select from pg_locks where locktype = 'advisory' and granted and objid = " + LOCK + "::oid"
                + " and database = (select oid from pg_database where datname = current_database()))";
    }

    /** Leads if the leader is dead. One that has been silent for longer than {@code patience} is cut off. */
    public boolean tryToLead(Duration patience) {
        try {
            lockHolder
                    .createQuery("""
                    select pg_terminate_backend(a.pid) from controller c, pg_stat_activity a
                    where c.heartbeat_at < now() - :millis * interval '1 ms' and a.application_name = :application || c.run
                      and c.run <> :run""")
                    .bind("millis", patience.toMillis())
                    .bind("application", APPLICATION)
                    .bind("run", run)
                    .mapTo(Boolean.class)
                    .list();
            if (!lockHolder
                    .createQuery("select pg_try_advisory_lock(" + LOCK + ")")
                    .mapTo(Boolean.class)
                    .one()) {
                return false;
            }
            lockHolder
                    .createUpdate("""
                    update controller set run = :run, process = :process, host = :host, pid = :pid, heartbeat_at = now(),
                           died = case when run is not null and process is distinct from :process then host || ', pid ' || pid else died end""")
                    .bind("process", process)
                    .bind("run", run)
                    .bind("host", hostName())
                    .bind("pid", ProcessHandle.current().pid())
                    .execute();
            return true;
        } catch (JdbiException e) {
            throw state.translate(e);
        }
    }

    /** Throws if this run no longer leads. */
    public void heartbeat() {
        try {
            if (lockHolder
                            .createUpdate("update controller set heartbeat_at = now() where run = :run")
                            .bind("run", run)
                            .execute()
                    == 0) {
                throw Problem.UNAVAILABLE.error("this controller no longer leads");
            }
        } catch (JdbiException e) {
            throw state.translate(e);
        }
    }

    @Override
    public void close() {
        try (lockHolder) {
            lockHolder
                    .createUpdate("update controller set run = null where run = :run")
                    .bind("run", run)
                    .execute();
        } catch (JdbiException e) {
            LoggerFactory.getLogger(Leadership.class).debug("could not resign", e);
        }
    }

    /** Unlike a look-up, this cannot fail. */
    public static String hostName() {
        return ManagementFactory.getRuntimeMXBean().getName().replaceFirst(".*@", "");
    }
}
