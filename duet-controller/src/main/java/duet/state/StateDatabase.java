package duet.state;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.Problem;
import duet.model.TableName;
import duet.schedule.TaskState;
import duet.warehouse.Database;
import java.sql.SQLException;
import java.time.Clock;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jdbi.v3.core.ConnectionException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jdbi.v3.core.statement.StatementExceptions;
import org.jspecify.annotations.Nullable;

/** Sessions of the state database. Changes are made one at a time, and a deposed controller can make none. */
public final class StateDatabase implements AutoCloseable {

    // Nothing is lost with the last commits, and the tables swell and shrink faster than their statistics follow.
    private static final String SETTINGS = "-c synchronous_commit=off -c jit=off"
            + " -c enable_seqscan=off -c enable_mergejoin=off -c plan_cache_mode=force_custom_plan -c lock_timeout=30s";

    /** A table, a column or a function. */
    private static final Set<String> UNDEFINED = Set.of("42P01", "42703", "42883");
    /** The link, a deadlock, resources, a shutdown or cancel, I/O, a lock's time-out, and a server that is in recovery. */
    private static final List<String> PASSING = List.of("08", "40", "53", "57", "58", "55P03", "25006");

    private final Database database;

    private final Jdbi jdbi;
    private final @Nullable String run;
    private final @Nullable Clock clock;
    private final Runnable onClose;
    private volatile boolean closed;

    /** With a controller's {@code run}, changes are made only while that run leads. */
    public StateDatabase(Database database, String applicationName, @Nullable String run) {
        this(database, applicationName, run, null);
    }

    /** Without a {@code clock}, stored times are the database's, which every host then agrees on. */
    public StateDatabase(Database database, String applicationName, @Nullable String run, @Nullable Clock clock) {
        this.clock = clock;
        this.database = database;
        this.run = run;
        org.postgresql.ds.PGSimpleDataSource source = database.dataSource(applicationName);
        source.setCurrentSchema(schemaOf(database));
        source.setOptions(SETTINGS);
        HikariConfig config = new HikariConfig();
        config.setDataSource(source);
        config.setPoolName("state");
        config.setMaximumPoolSize(8);
        config.setMinimumIdle(0);
        config.setConnectionTimeout(10_000);
        HikariDataSource connections;
        try {
            connections = new HikariDataSource(config);
        } catch (RuntimeException e) {
            throw database.unreachable(e);
        }
        jdbi = Jdbi.create(connections);
        jdbi.getConfig(StatementExceptions.class).setMessageRendering(StatementExceptions.MessageRendering.NONE);
        jdbi.registerArrayType(TableName.class, "text", TableName::toString);
        jdbi.registerArrayType(Folder.class, "text", Folder::toString);
        jdbi.registerArrayType(JobId.class, "text", JobId::value);
        jdbi.registerArrayType(TaskState.class, "text", TaskState::name);
        jdbi.registerArrayType(Topic.class, "text", Topic::name);
        onClose = connections::close;
    }

    private StateDatabase(StateDatabase lender) {
        database = lender.database;
        jdbi = lender.jdbi;
        run = lender.run;
        clock = lender.clock;
        onClose = () -> {};
    }

    static String schemaOf(Database database) {
        return database.parameters().getOrDefault(Database.SCHEMA, "duet_state");
    }

    /** The same sessions, for work that may outlive its time: it can change nothing once the loan is closed. */
    public StateDatabase lend() {
        return new StateDatabase(this);
    }

    /** For the times that are not stored. */
    public Clock clock() {
        return requireNonNullElse(clock, Clock.system(ZoneId.systemDefault()));
    }

    @CanIgnoreReturnValue
    <T> T read(Function<Handle, T> query) {
        try (Handle handle = open()) {
            if (clock != null) {
                handle.select(
                                "select set_config('duet.now', ?, false)",
                                clock.instant().toString())
                        .mapTo(String.class)
                        .one();
            }
            return query.apply(handle);
        } catch (JdbiException e) {
            throw translate(e);
        }
    }

    @CanIgnoreReturnValue
    <T> T change(Function<Handle, T> work) {
        return read(handle -> handle.inTransaction(transaction -> {
            String leader = transaction
                    .createQuery("select coalesce(run, '') from controller for update")
                    .mapTo(String.class)
                    .one();
            if (run != null && !run.equals(leader)) {
                throw Problem.UNAVAILABLE.error("this controller no longer leads");
            }
            // Under the lock, so that no change of the next term comes before one that got past here.
            if (closed) {
                throw Problem.UNAVAILABLE.error("the term has ended");
            }
            return work.apply(transaction);
        }));
    }

    void write(Consumer<Handle> work) {
        change(handle -> {
            work.accept(handle);
            return handle;
        });
    }

    Handle open() {
        return jdbi.open();
    }

    /** Only what passes by itself is an outage. Any other error uses up attempts. */
    DuetException translate(JdbiException failure) {
        if (failure instanceof ConnectionException) {
            return database.unreachable(failure);
        }
        // The pool gives no code for a session that it has closed.
        String code = Throwables.getCausalChain(failure).stream()
                .flatMap(cause -> cause instanceof SQLException sql
                        ? Stream.of(requireNonNullElse(sql.getSQLState(), "08"))
                        : Stream.empty())
                .findFirst()
                .orElse("");
        String message =
                "the state database: " + Throwables.getRootCause(failure).getMessage();
        if (UNDEFINED.contains(code)) {
            // A controller has migrated it, so its work must not wait for ever for somebody to do that.
            return run == null
                    ? Problem.USAGE.error(
                            "the state database is not set up for this release. Start duet run or, if all sites answer, run: duet init",
                            failure)
                    : Problem.FAILED.error(message, failure);
        }
        return (PASSING.stream().anyMatch(code::startsWith) ? Problem.UNAVAILABLE : Problem.FAILED)
                .error(message, failure);
    }

    @Override
    public void close() {
        closed = true;
        onClose.run();
    }
}
