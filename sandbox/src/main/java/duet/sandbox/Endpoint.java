package duet.sandbox;

import duet.model.Secret;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;

/** How to reach one database of a sandbox as its superuser. */
public final class Endpoint {
    private final ClusterPlan plan;

    Endpoint(ClusterPlan plan) {
        this.plan = plan;
    }

    public Engine engine() {
        return plan.engine();
    }

    public String host() {
        return Loopback.ADDRESS;
    }

    public int port() {
        return plan.coordinator().port();
    }

    public String database() {
        return plan.database();
    }

    public String user() {
        return Superuser.NAME;
    }

    public Secret password() {
        return new Secret(Folders.read(passwordFile()));
    }

    public Path passwordFile() {
        return plan.superuser().passwordFile();
    }

    /** Another database of the same server. */
    public Endpoint in(String database) {
        return new Endpoint(new ClusterPlan(
                plan.engine(), plan.bin(), plan.major(), plan.folder(), database, plan.nodes(), plan.ownSpools()));
    }

    /** A libpq URI. It ends up in process lists, so the password is not in it but behind {@link #environment}. */
    public String url() {
        return "postgresql://" + user() + "@" + address();
    }

    /** What psql and pg_dump need in their environment to log in at {@link #url}. */
    public Map<String, String> environment() {
        return Map.of("PGPASSFILE", plan.superuser().pgpass().toString());
    }

    /** Holds the user and the password. */
    public String jdbcUrl() {
        return "jdbc:postgresql://" + address() + "?user=" + user() + "&password="
                + password().value();
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(jdbcUrl());
    }

    /** The folder of psql and pg_dump. */
    public Path bin() {
        return plan.bin();
    }

    /** The spool of all of this site's hosts. */
    public Path spool() {
        return plan.folder().resolve("spool");
    }

    private String address() {
        return host() + ":" + port() + "/" + database();
    }
}
