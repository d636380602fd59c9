package duet.warehouse.code;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.dialect.Capability;
import duet.warehouse.shape.Restraints;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gives an {@link Escort} to every function that a statement could call for an ordinary role. The server evaluates users' code in
 * too many places to list, from COPY to the parsing of a constant, so this sees every statement of a writing transaction.
 */
public final class Confinement implements Session.Guard {
    /** An escort has a subtransaction, which no parallel operation may start. */
    private static final String NO_WORKERS =
            "select pg_catalog.set_config(name, '0', true) from pg_catalog.pg_settings where name operator(pg_catalog.~) '^max_parallel_(maintenance_workers|workers_per_gather)$'::pg_catalog.text";

    private static final String PATH = "set search_path [^;]*+|";
    private static final Pattern HARMLESS =
            all("(begin|set|reset|savepoint|release|rollback|select|lock|update|do(?! E?')|drop|comment|grant|revoke"
                    + "|alter (function|procedure|aggregate|role|default privileges))\\b");
    private static final Pattern ONLY_PARSES = all("create (or replace )?(view|function|procedure) ");
    private static final Pattern MOVES_ROWS = all("(copy|insert|delete|lock|truncate|analyze|do(?! E?')) ");

    private final Session session;
    private final Standstill standstill;
    private final Set<String> expectedOwners = new HashSet<>();

    /** Whether ordinary roles are known to have any function or domain at all. */
    private boolean anyCode;

    /** A look that holds until a definition is changed. */
    private @Nullable Supplier<Boolean> look;

    private Confinement(Session session) {
        this.session = session;
        standstill = new Standstill(session);
    }

    /** For the rest of the session's transaction. */
    public static void begin(Session session) {
        session.guardWith(new Confinement(session));
    }

    @Override
    public <T> T run(String sql, Supplier<T> statement) {
        String code = Mentions.codeOf(sql);
        if (HARMLESS.matcher(code).matches()) {
            return statement.get();
        }
        boolean movesRows = MOVES_ROWS.matcher(code).matches();
        boolean onlyParses = ONLY_PARSES.matcher(code).matches();
        Mentions printed = movesRows || onlyParses ? new Mentions(Set.of()) : Mentions.printedIn(code);
        // A schema sync could bring one between the look at the catalog and the statement.
        Set<Long> called = Reach.requirePresent(session, printed);
        SearchPath path = new SearchPath(List.copyOf(Mentions.pathsIn(code)));
        if (!movesRows && !onlyParses && standstill.holdNames(called, path)) {
            // One may have got another meaning just before it was held.
            return run(sql, statement);
        }
        if (!anyCode) {
            Supplier<Boolean> latest = movesRows && look != null ? look : Reach.anyExists(session);
            anyCode = latest.get();
            look = movesRows ? latest : null;
        }
        if (!anyCode && path.isPinned() && printed.names().isEmpty()) {
            return statement.get();
        }
        return confined(code, Mentions.inCode(code, onlyParses), path, statement);
    }

    private <T> T confined(String code, Mentions mentions, SearchPath path, Supplier<T> statement) {
        Reach reach = reachOf(code);
        Map<Long, String> authors = reach.from(mentions);
        if (standstill.holdTypes(reach.usersTypes())) {
            // One may have changed just before it was held.
            return confined(code, mentions, path, statement);
        }
        if (authors.isEmpty() && reach.ofSuperusers().isEmpty()) {
            return statement.get();
        }
        Set<String> owners = reach.ownersOf(mentions, expectedOwners);
        return authors.isEmpty() && owners.isEmpty()
                ? statement.get()
                : Restraints.withoutDomainChecks(
                        session, reach.seen(), () -> escorted(reach, authors, owners, path, statement));
    }

    @Override
    public void expectOwners(Collection<String> roles) {
        expectedOwners.addAll(roles);
    }

    @Override
    public void expectRows() {
        look = anyCode ? null : Reach.anyExists(session);
    }

    @Override
    public void expectCode() {
        anyCode = true;
    }

    @Override
    public void close() {
        standstill.close();
    }

    /** The functions of the table's owner keep that role's rights, and so do a superuser's, which may call a name that they build. */
    private <T> T escorted(
            Reach reach, Map<Long, String> authors, Set<String> owners, SearchPath path, Supplier<T> statement) {
        CommonRole common = CommonRole.of(
                session, new TreeSet<>(Sets.union(owners, Set.copyOf(authors.values()))), reach.seen(), path);
        String owner = owners.size() == 1 ? owners.iterator().next() : common.name();
        Map<Long, String> roles =
                new HashMap<>(Maps.transformValues(authors, author -> author.equals(owner) ? owner : common.name()));
        if (!owners.isEmpty()) {
            reach.ofSuperusers().forEach(function -> roles.put(function, owner));
        }
        List<Escort> escorts = Escort.of(session, roles, path);
        if (escorts.isEmpty()) {
            return statement.get();
        }
        session.execute(NO_WORKERS);
        session.runUsersCode(
                String.join(";\n", Iterables.concat(common.begin(), Lists.transform(escorts, Escort::begin))),
                false,
                row -> {});
        T result = statement.get();
        session.runUsersCode(
                String.join(";\n", Iterables.concat(Lists.transform(escorts, Escort::end), common.end())),
                true,
                row -> {});
        return result;
    }

    private Reach reachOf(String code) {
        Reach reach = new Reach(session, Mentions.pathsIn(code));
        if (!MOVES_ROWS.matcher(code).matches()) {
            reach = reach.throughChecks();
        }
        // Greenplum plans a new materialized view's query even for no data.
        if (code.startsWith("REFRESH")
                || (session.has(Capability.SEGMENTS) && code.contains("CREATE MATERIALIZED VIEW"))) {
            reach = reach.throughViews();
        }
        return reach;
    }

    /** Matches a script in which every statement starts like this, or sets the path. */
    private static Pattern all(String start) {
        return Pattern.compile("(?i)(?:\\s*+(?:" + PATH + "(?:" + start + ")[^;]*+);?)++\\s*+");
    }
}
