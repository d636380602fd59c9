package duet.warehouse;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.DuetException;
import duet.model.Problem;
import duet.warehouse.dialect.Capability;
import duet.warehouse.dialect.Dialect;
import duet.warehouse.dialect.Phrase;
import duet.warehouse.dialect.PinnedSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to a site, with its settings pinned. It is in autocommit mode until {@link #begin}. */
public final class Session implements AutoCloseable {
    /** How long a statement that does not touch a table's rows may go unanswered. */
    static final Duration USUAL_LIMIT = Duration.ofMinutes(2);

    private static final String FORGET_PREPARED = """
            do $$ declare planted text; begin
                for planted in select name from pg_prepared_statements where from_sql loop
                    execute format('deallocate %I', planted);
                end loop;
            end $$""";
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    private final Database database;
    private final Connection connection;
    private final Trips trips;
    private final Server server;
    private @Nullable Guard guard;
    private boolean ranUsersCode;

    /** Whether users' code has run, and may have put a statement of its own under the name of one of the driver's. */
    private boolean tainted;

    /** Stands around each statement that is sent as it is written. */
    public interface Guard {
        <T> T run(String sql, Supplier<T> statement);

        /** The statements to come involve users' types, in a way that a quick look at the catalog may not show. */
        void expectCode();

        /** The tables are locked, and rows are about to be moved. */
        void expectRows();

        /** The relations to come are to be these roles', though they are Duet's own at first. */
        void expectOwners(Collection<String> roles);

        /** The transaction is over. */
        void close();
    }

    /** Turns the current row into a value. */
    @FunctionalInterface
    public interface RowMapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    /** Takes rows one by one. */
    @FunctionalInterface
    public interface RowConsumer {
        void accept(ResultSet row) throws SQLException;
    }

    private interface Sending<T> {
        T run() throws SQLException;
    }

    /** Wraps a connection whose settings are already pinned. */
    Session(Database database, Connection connection, Server server) {
        this.database = database;
        this.connection = connection;
        trips = new Trips(connection);
        this.server = server;
    }

    Session(Database database, Connection connection) {
        this.database = database;
        this.connection = connection;
        trips = new Trips(connection);
        try {
            // A transaction waits for a place in a resource group. One that begins with SHOW or SET does not.
            boolean queues = list("show all", row -> row.getString(1)).contains(ResourceGroup.TIMEOUT);
            if (queues) {
                defer(ResourceGroup.LIMIT_WAIT);
            }
            server = one(
                    "select pg_catalog.version(), pg_catalog.current_setting('server_version_num'),"
                            + " pg_catalog.current_setting('server_encoding')",
                    row -> new Server(Dialect.recognise(row.getString(1), row.getInt(2)), row.getString(3), queues));
            execute(server.settings());
        } catch (DuetException e) {
            close();
            throw e;
        }
    }

    public Server server() {
        return server;
    }

    public boolean has(Capability capability) {
        return server.dialect().has(capability);
    }

    public String sql(Phrase phrase, Object... arguments) {
        return server.dialect().sql(phrase, arguments);
    }

    /** What messages call this site. */
    public String label() {
        return database.label();
    }

    /** On the host that this session has reached. */
    public Database database() {
        return database;
    }

    public void begin() {
        defer("begin");
        PinnedSettings.forTransaction(server.dialect()).forEach(this::defer);
    }

    /** Takes no snapshot yet: the first query does, so locks can come first. */
    public void beginRepeatableRead() {
        flush();
        defer("begin isolation level repeatable read");
        PinnedSettings.forTransaction(server.dialect()).forEach(this::defer);
    }

    public void pinSettingsBehindMotions() {
        execute(PinnedSettings.behindMotions());
    }

    public void commit() {
        end("commit");
    }

    public void rollback() {
        trips.forget();
        end("rollback");
    }

    public void rollbackTo(String savepoint) {
        trips.forget();
        execute("rollback to " + savepoint);
    }

    private void end(String how) {
        Optional<Guard> ended = guard();
        guard = null;
        try {
            // Sent like a query, so that it joins any that wait.
            defer(how);
            flush();
        } finally {
            ended.ifPresent(Guard::close);
        }
    }

    /** A new session of the same database, for what must commit while this one's transaction is open. */
    public Session another(String applicationName) {
        return database.connect(applicationName);
    }

    /** Until the transaction ends. */
    public void guardWith(Guard wanted) {
        guard = wanted;
    }

    public Optional<Guard> guard() {
        return Optional.ofNullable(guard);
    }

    /**
     * Runs statements past the guard, and hands on the rows that they return.
     *
     * @param last whether no users' code runs after them
     */
    public void runUsersCode(String script, boolean last, RowConsumer consumer) {
        tainted = true;
        ranUsersCode = true;
        send(() -> {
            trips.script(last ? script + ";\n" + FORGET_PREPARED : script, consumer);
            return true;
        });
        tainted = !last;
    }

    boolean hasRunUsersCode() {
        return ranUsersCode;
    }

    boolean isTainted() {
        return tainted;
    }

    private void forgetPlanted() {
        if (tainted) {
            runUsersCode("", true, row -> {});
        }
    }

    @CanIgnoreReturnValue
    private <T> T send(Sending<T> work) {
        try {
            return work.run();
        } catch (SQLException e) {
            throw SqlErrors.translate(database, e);
        }
    }

    private <T> T guarded(String sql, Supplier<T> statement) {
        return guard == null ? statement.get() : guard.run(sql, statement);
    }

    /** Runs one or more statements as they are written, in one round trip, and returns the first one's row count. */
    @CanIgnoreReturnValue
    public long execute(String sql) {
        return sql.isEmpty() ? 0 : executeAll(List.of(sql)).get(0);
    }

    /** Has a single statement sent with the next one, which then also fails in its place. */
    public void defer(String statement) {
        guarded(statement, () -> {
            trips.defer(statement, Trips.AS_WRITTEN, new Object[0]);
            return statement;
        });
    }

    /** Likewise for a query or an update. The consumer gets its rows then. */
    public void forEachLater(String sql, RowConsumer consumer, @Nullable Object... parameters) {
        if (!sql.isEmpty()) {
            forgetPlanted();
            trips.defer(sql, consumer, parameters);
        }
    }

    /** Likewise, but it is sent at the latest when its rows are asked for. */
    public <T> Supplier<List<T>> later(String sql, RowMapper<T> mapper, @Nullable Object... parameters) {
        List<T> values = new ArrayList<>();
        RowConsumer consumer = row -> values.add(mapper.map(row));
        forEachLater(sql, consumer, parameters);
        return () -> {
            if (trips.holds(consumer)) {
                flush();
            }
            return values;
        };
    }

    /** Sends what has been deferred. */
    public void flush() {
        send(() -> {
            trips.flush();
            return true;
        });
    }

    /** Runs a statement. Each parameter is a plain value, an instant, or a collection, which is sent as text[]. */
    @CanIgnoreReturnValue
    public long update(String sql, @Nullable Object... parameters) {
        forgetPlanted();
        return send(() -> trips.prepared(sql, row -> {}, parameters));
    }

    public void forEach(String sql, RowConsumer consumer, @Nullable Object... parameters) {
        if (!sql.isEmpty()) {
            forgetPlanted();
            send(() -> trips.prepared(sql, consumer, parameters));
        }
    }

    public <T> List<T> list(String sql, RowMapper<T> mapper, @Nullable Object... parameters) {
        List<T> values = new ArrayList<>();
        forEach(sql, row -> values.add(mapper.map(row)), parameters);
        return values;
    }

    public <T> T one(String sql, RowMapper<T> mapper, @Nullable Object... parameters) {
        return requireNonNull(Iterables.getOnlyElement(list(sql, mapper, parameters)));
    }

    /** Runs work under a savepoint. If the server refuses it, it is undone and the transaction goes on. */
    public Optional<DuetException> attempt(Runnable work) {
        execute("savepoint attempt");
        try {
            work.run();
            execute("release attempt");
            return Optional.empty();
        } catch (DuetException e) {
            if (e.problem() == Problem.UNAVAILABLE) {
                throw e;
            }
            trips.forget();
            execute("rollback to attempt; release attempt");
            return Optional.of(e);
        }
    }

    /** Runs autocommitted work, and says whether it got its locks. */
    @CanIgnoreReturnValue
    public boolean unlessBusy(Runnable work) {
        try {
            work.run();
            return true;
        } catch (DuetException e) {
            if (e.problem() != Problem.BUSY) {
                throw e;
            }
            return false;
        }
    }

    /** Sets how long any later statement may go unanswered before the session is given up. */
    public void limitStatementsTo(Duration limit) {
        try {
            connection.setNetworkTimeout(Runnable::run, (int) Math.min(limit.toMillis(), Integer.MAX_VALUE));
        } catch (SQLException e) {
            throw SqlErrors.translate(database, e);
        }
    }

    /** Gives later statements the time to work through this much data at a crawl. */
    public void allowTimeFor(long bytes) {
        limitStatementsTo(Duration.ofMinutes(10).plusSeconds(bytes >> 18));
    }

    public long backendPid() {
        try {
            return connection.unwrap(PGConnection.class).getBackendPID();
        } catch (SQLException e) {
            throw SqlErrors.translate(database, e);
        }
    }

    /** Ends the session from any thread, whatever it is doing. The server rolls its transaction back. */
    public void abort() {
        try {
            // A server busy with a statement does not notice that its client has gone.
            connection.unwrap(PGConnection.class).cancelQuery();
        } catch (SQLException e) {
            LOG.debug("nothing to cancel on {}", label(), e);
        }
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LOG.debug("could not abort a session of {}", label(), e);
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.debug("could not close a session of {}", label(), e);
        }
    }

    /** Runs statements with few round trips, and returns the rows that each has changed or found. */
    public List<Long> executeAll(List<String> statements) {
        return statements.isEmpty()
                ? List.of()
                : guarded(String.join(";\n", statements), () -> send(() -> trips.written(statements)));
    }

    /** Runs a COPY to STDOUT, and returns its row count. */
    public long copyOut(String sql, OutputStream to) throws IOException {
        flush();
        try {
            return connection.unwrap(PGConnection.class).getCopyAPI().copyOut(sql, to);
        } catch (SQLException e) {
            throw SqlErrors.translate(database, e);
        }
    }
}
