package duet.warehouse;

import com.google.common.collect.MapMaker;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import duet.model.DuetException;
import duet.model.Problem;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sessions of one site, kept open between jobs. One whose work failed is never used again. */
public final class SessionPool implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SessionPool.class);
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final Database database;
    private final String applicationName;
    private final int size;
    private final Set<PGConnection> vetted =
            Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());
    private @Nullable Started started;
    private boolean closed;
    private volatile Consumer<Session> vetting = session -> {};

    private record Started(HikariDataSource connections, Database database, Server server) {}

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
            throw pool.database().unreachable(e);
        }
        try (Session session = new Session(pool.database(), connection, pool.server())) {
            try {
                vet(connection, session);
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

    /** Each new connection is used only if this does not throw, since another server may answer at the same address. */
    public void vetServerWith(Consumer<Session> check) {
        vetting = check;
    }

    /** Whether another of the site's hosts has taken over. A pool stays with the one that it started on. */
    public boolean hasMoved() {
        return !database.replicas().isEmpty() && !start().database().equals(database.inCharge(applicationName));
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (started != null) {
            started.connections().close();
        }
    }

    private void vet(Connection pooled, Session session) {
        try {
            if (vetted.add(pooled.unwrap(PGConnection.class))) {
                vetting.accept(session);
            }
        } catch (SQLException e) {
            throw session.database().unreachable(e);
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
            vetting.accept(probe);
            return start(probe.database(), probe.server());
        }
    }

    private synchronized Started start(Database serving, Server server) {
        if (closed) {
            throw Problem.UNAVAILABLE.error("Duet is stopping");
        }
        if (started == null) {
            HikariConfig config = new HikariConfig();
            config.setDataSource(serving.dataSource(applicationName));
            config.setPoolName(database.label().replace(':', ' '));
            config.setConnectionInitSql(server.settings());
            if (server.queues()) {
                // The driver's empty query would wait for a resource group, and the connection be taken for dead.
                config.setConnectionTestQuery("show server_encoding");
            }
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
            started = new Started(new HikariDataSource(config), serving, server);
        }
        return started;
    }
}
