package duet.warehouse;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import duet.model.DuetException;
import duet.model.Problem;
import duet.warehouse.code.Standstill;
import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Pattern;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Sorts a server's errors by what to do about them, and keeps row values out of their messages. */
public final class SqlErrors {
    private static final Set<String> LOCKED = Set.of("55P03", "40P01", "40001");
    private static final Set<String> UNDEFINED = Set.of("42704", "42883", "3F000", "42P01");
    // Connection, resources, shutdown, and Greenplum's interconnect.
    private static final Pattern AWAY = Pattern.compile("08...|53[13]00|57P0[123]|57M0.|58M01");
    // Two transactions have altered one object, or another load's standstill has ended as its trigger fired.
    private static final Pattern RACED = Pattern.compile("tuple concurrently|cache lookup failed for function");
    private static final Pattern QUOTES_VALUES = Pattern.compile("22...");
    private static final Pattern READING_A_ROW = Pattern.compile(", line \\d+.*, column ");
    private static final Pattern QUOTED = Pattern.compile("[\"\\d].*|(?<=: ).*", Pattern.DOTALL);

    private SqlErrors() {}

    /** The SQLSTATE behind a failure, or an empty string. */
    public static String stateOf(DuetException failure) {
        return failure.getCause() instanceof SQLException sql ? Strings.nullToEmpty(sql.getSQLState()) : "";
    }

    /** Whether a server has answered that it has no such database. */
    public static boolean isMissingDatabase(DuetException failure) {
        return Throwables.getCausalChain(failure).stream()
                .anyMatch(cause -> cause instanceof SQLException sql && "3D000".equals(sql.getSQLState()));
    }

    static DuetException translate(Database database, SQLException error) {
        String state = Strings.nullToEmpty(error.getSQLState());
        ServerErrorMessage server = error instanceof PSQLException psql ? psql.getServerErrorMessage() : null;
        if (server == null && AWAY.matcher(state).matches()) {
            return database.unreachable(error);
        }
        String message = server == null ? String.valueOf(error.getMessage()) : describe(state, server);
        if (ResourceGroup.isFull(state, message)) {
            return ResourceGroup.full(database, error);
        }
        Problem problem = RACED.matcher(message).lookingAt() ? Problem.BUSY : problemOf(state);
        return problem.error(database.label() + ": " + message + " (SQLSTATE " + state + ")", error);
    }

    private static Problem problemOf(String state) {
        if (LOCKED.contains(state)) {
            return Problem.BUSY;
        }
        if (UNDEFINED.contains(state)) {
            return Problem.MISSING_PREREQUISITE;
        }
        return AWAY.matcher(state).matches() ? Problem.UNAVAILABLE : Problem.FAILED;
    }

    private static String describe(String state, ServerErrorMessage server) {
        String message = Strings.nullToEmpty(server.getMessage());
        if (state.equals("2BP01")) {
            // The detail lists the objects that stand in the way of a DROP.
            return message + ": " + server.getDetail();
        }
        if (state.startsWith("23") && !"exec_stmt_raise".equals(server.getRoutine())) {
            // A constraint's message has only names; the values are in its detail.
            return message;
        }
        if (Standstill.REFUSED.equals(message)) {
            return message;
        }
        if (state.startsWith("P0") || "exec_stmt_raise".equals(server.getRoutine())) {
            return "a function raised an error; its text may hold row values, and is in the server's log";
        }
        if (!QUOTES_VALUES.matcher(state).matches()
                && !READING_A_ROW
                        .matcher(Strings.nullToEmpty(server.getWhere()))
                        .find()) {
            return message;
        }
        String culprit = server.getConstraint() != null ? server.getConstraint() : server.getColumn();
        return QUOTED.matcher(message).replaceFirst("(withheld)") + (culprit == null ? "" : ", at " + culprit);
    }
}
