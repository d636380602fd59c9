package duet.warehouse.code;

import com.google.common.base.Stopwatch;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import duet.model.DuetException;
import duet.model.JobId;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.Threads;
import duet.model.Units;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps others from changing what a transaction has looked at and is about to use. The server has no lock for that: it would
 * run a domain's new check in the middle of a COPY, or take a new overload for the function that a statement names. So a
 * second session has an event trigger refuse it. That trigger's function is temporary, and takes it along however the
 * session ends.
 */
public final class Standstill {
    /** How the triggers' names begin. */
    public static final String TRIGGER = "duet_standstill_";
    /** The application name of Duet's own transactions that may alter a type. */
    public static final String ALTERING = "duet schema change";

    /** What others are told. */
    public static final String REFUSED =
            "Duet is loading a table whose types or functions this could change. Try again later";

    private static final Duration PATIENCE = Duration.ofSeconds(1);
    private static final String TYPES = """
            select typname, (select oid::regclass::text from pg_class c where c.oid = typrelid and relkind in ('r', 'p'))
            from pg_type where oid = any (?::oid[])""";
    // Names that an ordinary role could give another meaning: by an overload, or by putting something in the object's
    // place.
    private static final String LOOSE = """
            select name, space from (
                select proname, pronamespace, proowner, provariadic <> 0 or pronargdefaults > 0, proargtypes::oid[] from pg_proc where oid = any (?::oid[])
                union all select oprname, oprnamespace, oprowner, false, array[oprleft, oprright] from pg_operator where oid = any (?::oid[])
                union all select typname, typnamespace, typowner, false, '{}' from pg_type where oid = any (?::oid[])
                union all select null, oid, nspowner, true, '{}' from pg_namespace where nspname = any (?::name[])) o (name, space, owner, vague, takes),
                pg_namespace n
            where n.oid = space and (vague or exists (select from pg_type t where t.oid = any (takes) and typtype = 'p')
                or exists (select from pg_roles r where r.oid in (owner, nspowner) and not rolsuper and %s))
                and exists (select from pg_roles r where not rolsuper and %1$s and has_schema_privilege(r.oid, space, 'create'))""".formatted(
                    "(rolname <> 'pg_database_owner' or (select not rolsuper from pg_roles d, pg_database where d.oid = datdba and datname = current_database()))");
    private static final List<String> ALTER_TYPES = List.of("ALTER DOMAIN", "ALTER TYPE");
    private static final List<String> TAKE_NAMES = List.of(
            "CREATE FUNCTION",
            "ALTER FUNCTION",
            "CREATE OPERATOR",
            "ALTER OPERATOR",
            "CREATE DOMAIN",
            "CREATE TYPE",
            "ALTER DOMAIN",
            "ALTER TYPE",
            "ALTER SCHEMA");
    // A sync is taken at the word of its statement, so that it can change other objects.
    private static final String REFUSAL = """
            begin
                if pg_backend_pid() <> %d and (not current_setting('is_superuser')::boolean
                    or (tg_tag ~ 'DOMAIN|TYPE' or current_setting('application_name') = %s)
                        and exists (select from unnest(array[%s]::text[]) name where strpos(current_query(), name) > 0)) then
                    raise lock_not_available using message = %s;
                end if;
            end""";
    private static final String CREATE = """
            begin;
            create function pg_temp.%1$s() returns event_trigger language plpgsql set search_path = pg_catalog, pg_temp as %2$s;
            create event trigger %1$s on ddl_command_end when tag in (%3$s) execute procedure pg_temp.%1$s();
            alter event trigger %1$s enable always;
            commit""";
    private static final String WRITERS = """
            select concat(pid, ' ', backend_xid), pid, usename from pg_stat_activity a
            where datname = current_database() and backend_xid is not null and pid <> ? and case
                when (select rolsuper from pg_roles r where r.oid = usesysid) then application_name = ?
                else exists (select from pg_roles r where not rolsuper
                        and (r.oid in (select typowner from pg_type where oid = any (?::oid[]))
                            or exists (select from unnest(?::oid[]) space where has_schema_privilege(r.oid, space, 'create')))
                        and (pg_has_role(usesysid, r.oid, 'member') or exists (
                            select from pg_proc p where proowner = r.oid and prosecdef and has_function_privilege(usesysid, p.oid, 'execute')))) end""";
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
    private final Set<String> heldNames = new HashSet<>();
    private @Nullable Session keeper;

    Standstill(Session session) {
        this.session = session;
    }

    /** Returns whether any of them was not held yet. */
    boolean holdTypes(Collection<Long> types) {
        if (!held.addAll(types)) {
            return false;
        }
        List<String> names = new ArrayList<>();
        List<String> tables = new ArrayList<>();
        session.forEach(
                TYPES,
                row -> (row.getString(2) == null ? names : tables)
                        .add(row.getString(2) == null ? row.getString(1) : row.getString(2)),
                types);
        tables.forEach(table -> session.execute("lock only " + table + " in access share mode"));
        if (!names.isEmpty()) {
            refuse(ALTER_TYPES, names, types, List.of());
        }
        return true;
    }

    /** Holds the names of these objects, and all that can be found along a path. Returns whether any was not held yet. */
    boolean holdNames(Collection<Long> objects, SearchPath path) {
        if (objects.isEmpty() && path.isPinned()) {
            return false;
        }
        List<String> names = new ArrayList<>();
        Set<Long> schemas = new HashSet<>();
        session.forEach(
                LOOSE,
                row -> {
                    String name = Strings.nullToEmpty(row.getString(1));
                    if (heldNames.add(row.getLong(2) + "." + name)) {
                        names.add(name);
                        schemas.add(row.getLong(2));
                    }
                },
                objects,
                objects,
                objects,
                path.schemas());
        if (!names.isEmpty()) {
            refuse(
                    Stream.concat(TAKE_NAMES.stream(), Stream.of(session.sql(Phrase.ALTER_ROUTINE)))
                            .toList(),
                    names,
                    List.of(),
                    schemas);
        }
        return !names.isEmpty();
    }

    private void refuse(List<String> tags, List<String> names, Collection<Long> types, Collection<Long> schemas) {
        Session other = keeper != null ? keeper : session.another("duet standstill");
        keeper = other;
        other.execute("set session_replication_role = replica; set lock_timeout = '1s'");
        other.execute(CREATE.formatted(
                TRIGGER + session.backendPid() + "_" + JobId.random(),
                Sql.literal(REFUSAL.formatted(
                        session.backendPid(), Sql.literal(ALTERING), Sql.literals(names), Sql.literal(REFUSED))),
                Sql.literals(tags)));
        awaitEarlierWriters(other, types, schemas);
    }

    void close() {
        if (keeper != null) {
            try (Session other = keeper) {
                other.execute("discard temp");
            } catch (DuetException e) {
                LoggerFactory.getLogger(Standstill.class).debug("left to the end of its session", e);
            }
        }
    }

    /** One of them may have made such a change already, and commit later. */
    private void awaitEarlierWriters(Session other, Collection<Long> types, Collection<Long> schemas) {
        Supplier<Map<String, Writer>> writers = () -> ImmutableMap.copyOf(other.list(
                WRITERS,
                row -> Map.entry(row.getString(1), new Writer(row.getLong(2), row.getString(3))),
                session.backendPid(),
                ALTERING,
                types,
                schemas));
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
                        + " has an open transaction that may have changed one of its types or functions");
            }
            Threads.sleep(Duration.ofMillis(20));
            earlier.keySet().retainAll(writers.get().keySet());
        }
    }
}
