package duet.warehouse.code;

import static java.util.stream.Collectors.joining;

import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.shape.Restraints;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Gives an {@link Escort} to every ordinary role's function that a statement could call. The server evaluates users' code in
 * too many places to list, from COPY to the parsing of a constant, so this sees every statement of a writing transaction.
 */
public final class Confinement implements Session.Guard {
    private static final String PATH = "set search_path [^;]*+|";
    private static final Pattern HARMLESS =
            all("(begin|set|reset|savepoint|release|rollback|select|lock|update|do(?! E?')|drop|comment|grant|revoke"
                    + "|alter (function|procedure|aggregate|role|default privileges))\\b");
    private static final Pattern ONLY_PARSES = all("create (or replace )?(view|function|procedure) ");
    private static final Pattern MOVES_ROWS = all("(copy|insert|delete|lock|truncate|analyze) ");

    private final Session session;
    private final StillTypes types;

    /** Whether ordinary roles are known to have any function or domain at all. */
    private boolean anyCode;

    private boolean noneSinceLastDefinition;

    private Confinement(Session session) {
        this.session = session;
        types = new StillTypes(session);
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
        if (!movesRows && !onlyParses) {
            // A schema sync could bring one between the look at the catalog and the statement.
            Reach.requirePresent(session, Mentions.printedIn(code));
        }
        if (!(movesRows && noneSinceLastDefinition)) {
            anyCode = anyCode || Reach.anyExists(session);
        }
        noneSinceLastDefinition = movesRows && !anyCode;
        SearchPath path = new SearchPath(List.copyOf(Mentions.pathsIn(code)));
        if (!anyCode && path.isPinned()) {
            return statement.get();
        }
        Mentions mentions = Mentions.inCode(code, onlyParses);
        Reach reach = reachOf(code);
        Set<Long> functions = new HashSet<>(reach.from(mentions).keySet());
        if (types.hold(reach.usersTypes())) {
            // One may have changed just before it was held.
            return run(sql, statement);
        }
        // A superuser's function may call whatever it finds on the path by then, or a name that it has built.
        Optional<String> tableOwner =
                reach.ofSuperusers().isEmpty() || path.isPinned() ? Optional.empty() : reach.tableOwnerIn(mentions);
        tableOwner.ifPresent(owner -> functions.addAll(reach.ofSuperusers()));
        return functions.isEmpty()
                ? statement.get()
                : Restraints.withoutDomainChecks(
                        session,
                        reach.seen(),
                        () -> escorted(Escort.of(session, functions, path, tableOwner), statement));
    }

    @Override
    public void expectCode() {
        anyCode = true;
    }

    @Override
    public void close() {
        types.close();
    }

    private <T> T escorted(List<Escort> escorts, Supplier<T> statement) {
        if (escorts.isEmpty()) {
            return statement.get();
        }
        session.runUsersCode(escorts.stream().map(Escort::begin).collect(joining(";\n")), false, row -> {});
        T result = statement.get();
        session.runUsersCode(escorts.stream().map(Escort::end).collect(joining(";\n")), true, row -> {});
        return result;
    }

    private Reach reachOf(String code) {
        Reach reach = new Reach(session, Mentions.pathsIn(code));
        if (!MOVES_ROWS.matcher(code).matches()) {
            reach = reach.throughChecks();
        }
        if (code.startsWith("REFRESH")) {
            reach = reach.throughViews();
        }
        return reach;
    }

    /** Matches a script in which every statement starts like this, or sets the path. */
    private static Pattern all(String start) {
        return Pattern.compile("(?i)(?:\\s*+(?:" + PATH + "(?:" + start + ")[^;]*+);?)++\\s*+");
    }
}
