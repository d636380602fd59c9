package duet.state;

import com.google.common.base.Strings;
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
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdbi.v3.core.ConnectionException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jdbi.v3.core.statement.StatementExceptions;
import org.jspecify.annotations.Nullable;

/** Sessions of the state database. Changes are made one at a time, and a deposed controller can make none. */
public final class StateDatabase implements AutoCloseable {
    static final String SCHEMA = "duet_state";
    // Nothing is lost with the last commits, and the tables swell and shrink faster than their statistics follow.
    private static final String SETTINGS = "-c search_path=" + SCHEMA + " -c synchronous_commit=off -c jit=off"
            + " -c enable_seqscan=off -c enable_mergejoin=off -c plan_cache_mode=force_custom_plan -c lock_timeout=30s";

    private final Database database;

    private final Jdbi jdbi;
    private final @Nullable String run;
    private final Runnable onClose;
    private volatile boolean closed;

    /** With a controller's {@code run}, changes are made only while that run leads. */
    public StateDatabase(Database database, String applicationName, @Nullable String run) {
        this.database = database;
        this.run = run;
        org.postgresql.ds.PGSimpleDataSource source = database.dataSource(applicationName);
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
        onClose = () -> {};
    }

    /** The same sessions, for work that may outlive its time: it can change nothing once the loan is closed. */
    public StateDatabase lend() {
        return new StateDatabase(this);
    }

    <T> T read(Function<Handle, T> query) {
        try (Handle handle = open()) {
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

    DuetException translate(JdbiException failure) {
        String state = failure.getCause() instanceof SQLException sql ? Strings.nullToEmpty(sql.getSQLState()) : "";
        if (state.equals("42P01")) {
            return Problem.USAGE.error("the state database is not set up. Run: duet init", failure);
        }
        return failure instanceof ConnectionException
                ? database.unreachable(failure)
                : Problem.UNAVAILABLE.error(
                        "the state database: "
                                + Throwables.getRootCause(failure).getMessage(),
                        failure);
    }

    @Override
    public void close() {
        closed = true;
        onClose.run();
    }
}
