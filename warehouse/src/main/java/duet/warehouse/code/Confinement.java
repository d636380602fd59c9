package duet.warehouse.code;

import static java.util.stream.Collectors.joining;

import duet.warehouse.Session;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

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

    /** Null while it is unknown. */
    private @Nullable Boolean needed;

    private Confinement(Session session) {
        this.session = session;
    }

    /** For the rest of the session's transaction. */
    public static void begin(Session session) {
        session.guardWith(new Confinement(session));
    }

    @Override
    public <T> T run(String sql, Supplier<T> statement) {
        String code = Mentions.codeOf(sql);
        List<Escort> escorts = !HARMLESS.matcher(code).matches() && isNeeded() ? escortsFor(code) : List.of();
        if (!escorts.isEmpty()) {
            session.runUsersCode(escorts.stream().map(Escort::begin).collect(joining(";\n")), false, row -> {});
        }
        T result = statement.get();
        if (!escorts.isEmpty()) {
            session.runUsersCode(escorts.stream().map(Escort::end).collect(joining(";\n")), true, row -> {});
        }
        if (Boolean.FALSE.equals(needed) && sql.contains("FUNCTION")) {
            needed = null;
        }
        return result;
    }

    private boolean isNeeded() {
        if (needed == null) {
            needed = Reach.anyExists(session);
        }
        return needed;
    }

    private List<Escort> escortsFor(String code) {
        Reach reach = new Reach(session, Mentions.pathsIn(code));
        if (!MOVES_ROWS.matcher(code).matches()) {
            reach = reach.throughChecks();
        }
        if (code.startsWith("REFRESH")) {
            reach = reach.throughViews();
        }
        Set<Long> functions = reach.from(
                        Mentions.inCode(code, ONLY_PARSES.matcher(code).matches()))
                .keySet();
        return functions.isEmpty() ? List.of() : Escort.of(session, functions);
    }

    /** Matches a script in which every statement starts like this, or sets the path. */
    private static Pattern all(String start) {
        return Pattern.compile("(?i)(?:\\s*+(?:" + PATH + "(?:" + start + ")[^;]*+);?)++\\s*+");
    }
}
