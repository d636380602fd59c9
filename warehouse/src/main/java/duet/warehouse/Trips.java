package duet.warehouse;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;

/** Sends a connection's statements. Those whose answer can wait go with the next one, since a standby may be far away. */
final class Trips {
    /** In the place of a consumer: the statement is sent as it is written, and has no parameters. */
    static final Session.RowConsumer AS_WRITTEN = row -> {};

    private static final int STATEMENTS_PER_TRIP = 200;

    private final Connection connection;
    private final List<Waiting> waiting = new ArrayList<>();

    /** A single statement. */
    private record Waiting(String sql, Session.RowConsumer consumer, List<@Nullable Object> parameters) {}

    Trips(Connection connection) {
        this.connection = connection;
    }

    void defer(String statement, Session.RowConsumer consumer, @Nullable Object[] parameters) {
        waiting.add(new Waiting(statement, consumer, Arrays.asList(parameters)));
    }

    boolean holds(Session.RowConsumer consumer) {
        return waiting.stream().anyMatch(statement -> consumer.equals(statement.consumer()));
    }

    /** For a transaction that is about to be rolled back. */
    void forget() {
        waiting.clear();
    }

    void flush() throws SQLException {
        if (!waiting.isEmpty()) {
            sendPrepared();
        }
    }

    /** Returns the row count of the first statement in {@code sql}. */
    @CanIgnoreReturnValue
    long prepared(String sql, Session.RowConsumer consumer, @Nullable Object[] parameters) throws SQLException {
        defer(sql, consumer, parameters);
        return sendPrepared();
    }

    @CanIgnoreReturnValue
    private long sendPrepared() throws SQLException {
        List<Waiting> trip = take();
        boolean varies =
                trip.stream().anyMatch(statement -> statement.consumer().equals(AS_WRITTEN));
        try (PreparedStatement statement =
                connection.prepareStatement(trip.stream().map(Waiting::sql).collect(joining(";\n")))) {
            if (varies) {
                // It would push the plans that are worth keeping out of the driver's cache.
                statement.setPoolable(false);
                statement.unwrap(PGStatement.class).setPrepareThreshold(0);
            }
            int index = 0;
            for (Object value : Iterables.concat(Lists.transform(trip, Waiting::parameters))) {
                statement.setObject(++index, bound(value));
            }
            return results(statement, statement.execute(), Lists.transform(trip, Waiting::consumer))
                    .get(trip.size() - 1);
        }
    }

    /** Returns the row count of each statement or, if a text has several, of as many from the start. */
    List<Long> written(List<String> statements) throws SQLException {
        List<Long> counts = new ArrayList<>();
        for (List<String> some : Lists.partition(statements, STATEMENTS_PER_TRIP)) {
            if (waiting.stream().anyMatch(statement -> !statement.consumer().equals(AS_WRITTEN))) {
                flush();
            }
            List<String> trip = Stream.concat(take().stream().map(Waiting::sql), some.stream())
                    .toList();
            try (Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                counts.addAll(results(
                                statement,
                                statement.execute(String.join(";\n", trip)),
                                Collections.nCopies(trip.size(), AS_WRITTEN))
                        .subList(trip.size() - some.size(), trip.size()));
            }
        }
        return counts;
    }

    /** Hands on the rows of all the statements of a script. */
    void script(String sql, Session.RowConsumer consumer) throws SQLException {
        flush();
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (boolean isQuery = statement.execute(sql);
                    isQuery || statement.getUpdateCount() != -1;
                    isQuery = statement.getMoreResults()) {
                if (isQuery) {
                    count(statement.getResultSet(), consumer);
                }
            }
        }
    }

    private List<Waiting> take() {
        List<Waiting> taken = List.copyOf(waiting);
        waiting.clear();
        return taken;
    }

    private static List<Long> results(Statement statement, boolean firstIsQuery, List<Session.RowConsumer> consumers)
            throws SQLException {
        List<Long> counts = new ArrayList<>();
        boolean isQuery = firstIsQuery;
        for (Session.RowConsumer consumer : consumers) {
            counts.add(isQuery ? count(statement.getResultSet(), consumer) : statement.getLargeUpdateCount());
            isQuery = statement.getMoreResults();
        }
        return counts;
    }

    private static long count(ResultSet rows, Session.RowConsumer consumer) throws SQLException {
        long count = 0;
        for (; rows.next(); count++) {
            consumer.accept(rows);
        }
        return count;
    }

    private static @Nullable Object bound(@Nullable Object value) {
        if (value instanceof Collection<?> values) {
            return values.stream().map(String::valueOf).toArray(String[]::new);
        }
        return value instanceof Instant instant ? instant.atOffset(ZoneOffset.UTC) : value;
    }
}
