package duet.warehouse;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Secret;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * How to log in to one database.
 *
 * @param label what messages call it, such as "site main"
 * @param parameters libpq's connection parameters that the driver shares, such as sslmode
 * @param replicas further hosts, any of which may have taken over
 */
public record Database(
        String label,
        String host,
        int port,
        String name,
        String user,
        @Nullable Secret password,
        Map<String, String> parameters,
        List<HostAndPort> replicas) {
    /** The parameter that names the schema to work in. */
    public static final String SCHEMA = "currentSchema";

    private static final int CONNECT_SECONDS = 10;

    public Database(
            String label,
            String host,
            int port,
            String name,
            String user,
            @Nullable Secret password,
            Map<String, String> parameters) {
        this(label, host, port, name, user, password, parameters, List.of());
    }

    /** Another database of the same server. */
    public Database named(String otherLabel, String otherName) {
        return new Database(otherLabel, host, port, otherName, user, password, parameters, replicas);
    }

    public Database with(Map<String, String> more) {
        Map<String, String> all = new TreeMap<>(parameters);
        all.putAll(more);
        return new Database(label, host, port, name, user, password, all, replicas);
    }

    /** One for each host. */
    List<Database> candidates() {
        return Stream.concat(Stream.of(HostAndPort.fromParts(host, port)), replicas.stream())
                .map(at -> new Database(label, at.getHost(), at.getPort(), name, user, password, parameters))
                .toList();
    }

    /** On the one host that serves it now. */
    Database inCharge(String applicationName) {
        return replicas.isEmpty() ? this : HostInCharge.of(this, applicationName);
    }

    public PGSimpleDataSource dataSource(String applicationName) {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setServerNames(new String[] {host});
        source.setPortNumbers(new int[] {port});
        source.setDatabaseName(name);
        source.setUser(user);
        if (password != null) {
            source.setPassword(password.value());
        }
        source.setApplicationName(applicationName);
        source.setConnectTimeout(CONNECT_SECONDS);
        source.setLoginTimeout(CONNECT_SECONDS);
        source.setSocketTimeout((int) Session.USUAL_LIMIT.toSeconds());
        source.setTcpKeepAlive(true);
        // The details of an error can quote rows.
        source.setLogServerErrorDetail(false);
        try {
            for (Map.Entry<String, String> parameter : parameters.entrySet()) {
                source.setProperty(parameter.getKey(), parameter.getValue());
            }
        } catch (SQLException e) {
            throw Problem.USAGE.error(label + ": " + e.getMessage(), e);
        }
        return source;
    }

    /** Opens a session of its own, outside any pool. */
    public Session connect(String applicationName) {
        Database serving = inCharge(applicationName);
        try {
            return new Session(serving, serving.dataSource(applicationName).getConnection());
        } catch (SQLException e) {
            throw serving.unreachable(e);
        }
    }

    /** The configured password, or the one that .pgpass has for this login. */
    public Optional<Secret> anyPassword() {
        return Optional.ofNullable(password)
                .or(() -> Optional.ofNullable(org.postgresql.jdbcurlresolver.PgPassParser.getPassword(
                                host, String.valueOf(port), name, user))
                        .map(Secret::new));
    }

    public DuetException unreachable(Throwable cause) {
        Throwable root = Throwables.getRootCause(cause);
        String reason = root instanceof java.net.UnknownHostException
                ? "unknown host"
                : requireNonNullElse(root.getMessage(), "the connection was closed");
        return Problem.UNAVAILABLE.error("cannot reach " + label + " at " + host + ":" + port + ": " + reason, cause);
    }
}
