package duet.warehouse;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import duet.model.DuetException;
import duet.model.Problem;
import duet.warehouse.dialect.PinnedSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sessions of one site, kept open between jobs. One whose work failed is never used again. */
public final class SessionPool implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SessionPool.class);
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final Database database;
    private final String applicationName;
    private final int size;
    private @Nullable Started started;
    private boolean closed;

    private record Started(HikariDataSource connections, Server server) {}

    public SessionPool(Database database, String applicationName, int size) {
        this.database = database;
        this.applicationName = applicationName;
        this.size = size;
    }

    public <T> T call(Function<Session, T> work) {
        Started pool = start();
        Connection connection;
        try {
            connection = pool.connections().getConnection();
        } catch (SQLException e) {
            throw database.unreachable(e);
        }
        try (Session session = new Session(database, connection, pool.server())) {
            try {
                T result = Turns.during(session, work);
                session.flush();
                if (session.isTainted()) {
                    pool.connections().evictConnection(connection);
                }
                return result;
            } catch (RuntimeException e) {
                releaseLocks(session);
                pool.connections().evictConnection(connection);
                throw e;
            }
        }
    }

    public void run(Consumer<Session> work) {
        call(session -> {
            work.accept(session);
            return session;
        });
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (started != null) {
            started.connections().close();
        }
    }

    /** Closing would release them too, but only after the next attempt has already run into them. */
    private static void releaseLocks(Session session) {
        try {
            session.limitStatementsTo(PATIENCE);
            session.rollback();
            Turns.release(session);
        } catch (DuetException e) {
            LOG.debug("could not roll back on {}", session.label(), e);
        }
    }

    /** The settings to pin depend on the server, so the pool starts when the server first answers. */
    private Started start() {
        synchronized (this) {
            if (started != null) {
                return started;
            }
        }
        try (Session probe = database.connect(applicationName)) {
            return start(probe.server());
        }
    }

    private synchronized Started start(Server server) {
        if (closed) {
            throw Problem.UNAVAILABLE.error("Duet is stopping");
        }
        if (started == null) {
            HikariConfig config = new HikariConfig();
            config.setDataSource(database.dataSource(applicationName));
            config.setPoolName(database.label().replace(':', ' '));
            config.setConnectionInitSql(PinnedSettings.forSession(server.dialect()));
            config.setMaximumPoolSize(size);
            config.setMinimumIdle(0);
            // Hikari would take "feature not supported" for a broken connection. A failed session is evicted in call().
            config.setExceptionOverride(new SQLExceptionOverride() {
                @java.lang.Override
                public SQLExceptionOverride.Override adjudicate(SQLException error) {
                    return "0A000".equals(error.getSQLState())
                            ? SQLExceptionOverride.Override.DO_NOT_EVICT
                            : SQLExceptionOverride.Override.CONTINUE_EVICT;
                }
            });
            config.setConnectionTimeout(PATIENCE.toMillis());
            config.setValidationTimeout(PATIENCE.toMillis() / 2);
            config.setInitializationFailTimeout(-1);
            started = new Started(new HikariDataSource(config), server);
        }
        return started;
    }
}
