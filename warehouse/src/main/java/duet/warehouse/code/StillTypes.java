package duet.warehouse.code;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableMap;
import duet.model.DuetException;
import duet.model.JobId;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.Threads;
import duet.model.Units;
import duet.warehouse.Session;
import duet.warehouse.site.WriteGate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps others from altering some types while a transaction handles their values. The server has no lock for that, and would
 * run a domain's new check in the middle of a COPY. So a second session has an event trigger refuse it. That trigger's function
 * is temporary, and takes it along however the session ends.
 */
public final class StillTypes {
    /** How the triggers' names begin. */
    public static final String TRIGGER = "duet_still_types_";
    /** The application name of Duet's own transactions that may alter a type. */
    public static final String ALTERING = "duet schema change";

    private static final Duration PATIENCE = Duration.ofSeconds(1);
    private static final String TYPES = """
            select typname, (select oid::regclass::text from pg_class c where c.oid = typrelid and relkind in ('r', 'p'))
            from pg_type where oid = any (?::oid[])""";
    // A superuser is taken at the word of the statement, so that a sync can alter other types.
    private static final String REFUSAL = """
            begin
                if pg_backend_pid() <> %d and (not current_setting('is_superuser')::boolean
                        or exists (select from unnest(array[%s]) name where strpos(current_query(), name) > 0)) then
                    raise lock_not_available using message = 'Duet is loading values of a type that this could alter. Try again later';
                end if;
            end""";
    private static final String CREATE = """
            begin;
            create function pg_temp.%1$s() returns event_trigger language plpgsql set search_path = pg_catalog, pg_temp as %2$s;
            create event trigger %1$s on ddl_command_end when tag in ('ALTER DOMAIN', 'ALTER TYPE') execute procedure pg_temp.%1$s();
            alter event trigger %1$s enable always;
            commit""";
    private static final String WRITERS = """
            select concat(pid, ' ', backend_xid), pid, usename from pg_stat_activity a
            where datname = current_database() and backend_xid is not null and pid <> ? and case
                when (select rolsuper from pg_roles r where r.oid = usesysid) then application_name = ?
                else exists (select from pg_type t where t.oid = any (?::oid[]) and (pg_has_role(usesysid, typowner, 'member')
                    or exists (select from pg_proc p where proowner = typowner and prosecdef and has_function_privilege(usesysid, p.oid, 'execute')))) end""";

    // Whoever writes to a read-only site must not keep its tables from loading.
    private static final String END =
            "select pg_terminate_backend(pid) from pg_stat_activity where pid = any (?::int[]) and usesysid in (select oid from pg_roles where not rolsuper)";

    private record Writer(long pid, String user) {
        @Override
        public String toString() {
            return "session " + pid + " of " + user;
        }
    }

    private final Session session;
    private final Set<Long> held = new HashSet<>();
    private @Nullable Session keeper;

    StillTypes(Session session) {
        this.session = session;
    }

    /** Returns whether any of them was not held yet. */
    boolean hold(Collection<Long> types) {
        if (!held.addAll(types)) {
            return false;
        }
        List<String> names = new ArrayList<>();
        List<String> tables = new ArrayList<>();
        session.forEach(
                TYPES,
                row -> (row.getString(2) == null ? names : tables)
                        .add(row.getString(2) == null ? Sql.literal(row.getString(1)) : row.getString(2)),
                types);
        tables.forEach(table -> session.execute("lock only " + table + " in access share mode"));
        if (!names.isEmpty()) {
            Session other = keeper != null ? keeper : session.another("duet types");
            keeper = other;
            other.execute("set session_replication_role = replica; set lock_timeout = '1s'");
            other.execute(CREATE.formatted(
                    TRIGGER + session.backendPid() + "_" + JobId.random(),
                    Sql.literal(REFUSAL.formatted(session.backendPid(), String.join(", ", names)))));
            awaitEarlierWriters(other, types);
        }
        return true;
    }

    void close() {
        if (keeper != null) {
            try (Session other = keeper) {
                other.execute("discard temp");
            } catch (DuetException e) {
                LoggerFactory.getLogger(StillTypes.class).debug("left to the end of its session", e);
            }
        }
    }

    /** One of them may have altered a type already, and commit later. */
    private void awaitEarlierWriters(Session other, Collection<Long> types) {
        Supplier<Map<String, Writer>> writers = () -> ImmutableMap.copyOf(other.list(
                WRITERS,
                row -> Map.entry(row.getString(1), new Writer(row.getLong(2), row.getString(3))),
                session.backendPid(),
                ALTERING,
                types));
        Map<String, Writer> earlier = new HashMap<>(writers.get());
        Stopwatch watch = Stopwatch.createStarted();
        while (!earlier.isEmpty()) {
            if (watch.elapsed().compareTo(PATIENCE) > 0) {
                if (WriteGate.isClosed(other)) {
                    other.forEach(
                            END,
                            row -> {},
                            earlier.values().stream().map(Writer::pid).toList());
                }
                throw Problem.BUSY.error(Units.some(earlier.values()) + " on " + session.label()
                        + " has an open transaction that may have altered one of its types");
            }
            Threads.sleep(Duration.ofMillis(20));
            earlier.keySet().retainAll(writers.get().keySet());
        }
    }
}
