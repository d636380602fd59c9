package duet.warehouse.code;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Finds the functions that the server could call for some objects, and those that their bodies name. */
final class Reach {
    private static final String INTERPRETED =
            "p.oid >= 16384 and prolang not in (12, 13) and prorettype not in ('trigger'::regtype, 'event_trigger'::regtype)";
    private static final String BY_SUPERUSER = "(select rolsuper from pg_roles r where r.oid = proowner)";

    private static final String BY_USER = "not (select rolsuper from pg_roles r where r.oid = typowner)";
    private static final String NAMED = """
            select id, (select nspname from pg_namespace n where n.oid = space), name from (
                select oid, relnamespace, relname from pg_class where relname = any (?::name[])
                union all select oid, typnamespace, typname from pg_type where typname = any (?::name[])
                union all select oid, pronamespace, proname from pg_proc where proname = any (?::name[])
                union all select oid, oprnamespace, oprname from pg_operator where oprname = any (?::name[])) o (id, space, name)""";

    private static final String PARTITIONS = """
            with recursive tree (id) as (select unnest(?::oid[]) union all select inhrelid from pg_inherits, tree where inhparent = id)
            select id from tree""";

    private static final List<String> NEXT = List.of(
            """
            select refobjid from pg_depend where objid = any (?::oid[]) and refobjid >= 16384 and refclassid <> 'pg_namespace'::regclass
              and classid = any (array(select oid from pg_class where relnamespace = 11 and relname in ('pg_class', 'pg_type', 'pg_proc',
                  'pg_operator', 'pg_constraint', 'pg_cast', 'pg_attrdef', 'pg_rewrite', 'pg_statistic_ext', 'pg_opclass')))""",
            "select indexrelid from pg_index where indrelid = any (?::oid[]) and (indexprs is not null or indpred is not null)",
            "select typrelid from pg_type where oid = any (?::oid[]) and typrelid <> 0",
            "select oid from pg_constraint where contypid = any (?::oid[]) and contype = 'c'",
            "select objid from pg_depend where refclassid = 'pg_type'::regclass and refobjid = any (?::oid[]) and (classid = 'pg_cast'::regclass) is true");
    private static final String CHECKS =
            "select oid from pg_constraint where conrelid = any (?::oid[]) and contype = 'c'";
    private static final String QUERIES =
            "select oid from pg_rewrite where ev_class = any (?::oid[]) and rulename = '_RETURN'";

    private static final String FUNCTIONS = "select p.oid, case when not " + BY_SUPERUSER
            + " then pg_get_userbyid(proowner) end, concat(prosrc, ' ', array_to_string(proconfig, '; ')) from pg_proc p where p.oid = any (?::oid[]) and "
            + INTERPRETED
            + " union all select oid, pg_get_userbyid(typowner), null from pg_type t where oid = any (?::oid[]) and typtype = 'd' and "
            + BY_USER;
    private static final String USERS_TYPES = "select oid from pg_type where " + BY_USER
            + " and (oid = any (?::oid[]) and typtype = 'd' or oid = any (?::oid[]) and typtype = 'c')";

    private final Set<Long> seen = new HashSet<>();
    private final Set<Long> ofSuperusers = new HashSet<>();
    private final Set<Long> named = new HashSet<>();
    private final Session session;
    private final Collection<String> path;
    private final List<String> steps = new ArrayList<>(NEXT);

    /** @param path the schemas in which a function looks names up */
    Reach(Session session, Collection<String> path) {
        this.session = session;
        this.path = path;
        steps.addAll(List.of(session.sql(Phrase.STATISTICS_OF), session.sql(Phrase.GENERATIONS_OF)));
        steps.removeIf(String::isEmpty);
    }

    /** Asks along with the next statement. */
    static Supplier<Boolean> anyExists(Session session) {
        Supplier<List<Boolean>> found = session.later(
                "select exists (select from pg_proc p where " + INTERPRETED + " and not " + BY_SUPERUSER
                        + ") or exists (select from pg_type t where t.oid = any (array(select objid from pg_shdepend where classid = 'pg_type'::regclass"
                        + " and dbid = (select oid from pg_database where datname = current_database()))) and typtype = 'd' and "
                        + BY_USER + ")",
                row -> row.getBoolean(1));
        return () -> found.get().get(0);
    }

    /** Returns the objects that have these names. */
    static Set<Long> requirePresent(Session session, Mentions mentions) {
        Map<Long, TableName> found = new Reach(session, List.of()).named(mentions);
        Set<TableName> missing = new TreeSet<>(mentions.names());
        missing.removeAll(found.values());
        if (!missing.isEmpty()) {
            throw Problem.MISSING_PREREQUISITE.error(
                    session.label() + ": function or type " + Units.some(missing) + " does not exist");
        }
        return found.keySet();
    }

    Reach throughChecks() {
        steps.add(CHECKS);
        return this;
    }

    Reach throughViews() {
        steps.add(QUERIES);
        return this;
    }

    /** All that it has come across. */
    Set<Long> seen() {
        return seen;
    }

    /** The functions of superusers among that. */
    Set<Long> ofSuperusers() {
        return ofSuperusers;
    }

    /** The ordinary roles' domains and composite types among that. To name a table is not to use its row type. */
    List<Long> usersTypes() {
        return seen.isEmpty()
                ? List.of()
                : session.list(USERS_TYPES, row -> row.getLong(1), seen, Sets.difference(seen, named));
    }

    /** The ordinary roles that own these tables or, if there is none, those among the {@code expected} ones. */
    Set<String> ownersOf(Mentions tables, Collection<String> expected) {
        String ordinary = "select rolname from pg_roles where not rolsuper and ";
        List<String> owners = session.list(
                ordinary
                        + "oid = any (array(select relowner from pg_class where oid = any (?::oid[]) or relkind = 'p' and oid = any (?::oid[])))",
                row -> row.getString(1),
                lookUp(tables),
                seen);
        return Set.copyOf(
                owners.isEmpty()
                        ? session.list(ordinary + "rolname = any (?::name[])", row -> row.getString(1), expected)
                        : owners);
    }

    /** The ordinary role that owns each function or domain, by its OID. */
    SortedMap<Long, String> from(Mentions mentions) {
        named.addAll(lookUp(mentions));
        return from(named.isEmpty() ? named : session.list(PARTITIONS, row -> row.getLong(1), named));
    }

    SortedMap<Long, String> from(Collection<Long> objects) {
        SortedMap<Long, String> owners = new TreeMap<>();
        seen.addAll(objects);
        Set<Long> frontier = Set.copyOf(objects);
        while (!frontier.isEmpty()) {
            Set<Long> next = new HashSet<>();
            List<String> bodies = new ArrayList<>();
            session.forEach(
                    "select id, null, null from (" + String.join("\nunion ", steps) + ") next (id) union all "
                            + FUNCTIONS,
                    row -> {
                        Optional.ofNullable(row.getString(3)).ifPresent(bodies::add);
                        if (row.getString(2) != null) {
                            owners.put(row.getLong(1), row.getString(2));
                        } else {
                            (row.getString(3) == null ? next : ofSuperusers).add(row.getLong(1));
                        }
                    },
                    Collections.nCopies(steps.size() + 2, frontier).toArray());
            List<Long> inBodies = bodies.stream()
                    .flatMap(body -> lookUp(Mentions.inBody(body, path)).stream())
                    .toList();
            named.addAll(inBodies);
            next.addAll(inBodies);
            frontier = next.stream().filter(seen::add).collect(toSet());
        }
        return owners;
    }

    private List<Long> lookUp(Mentions mentions) {
        return named(mentions).keySet().stream().filter(oid -> oid >= 16384).toList();
    }

    private Map<Long, TableName> named(Mentions mentions) {
        Map<Long, TableName> found = new HashMap<>();
        if (!mentions.names().isEmpty()) {
            session.forEach(
                    NAMED,
                    row -> found.put(row.getLong(1), new TableName(row.getString(2), row.getString(3))),
                    Collections.nCopies(
                                    4,
                                    mentions.names().stream()
                                            .map(TableName::name)
                                            .collect(toSet()))
                            .toArray());
        }
        found.values().retainAll(mentions.names());
        return found;
    }
}
