package duet.warehouse;

import java.nio.charset.Charset;
import java.util.Optional;

/**
 * What answers at the other end of a session.
 *
 * @param versionNumber the server_version_num of the PostgreSQL inside it
 */
public record Server(duet.warehouse.dialect.Dialect spoken, Dialect dialect, int versionNumber, String encoding) {
    static Server recognise(String version, int number, String encoding) {
        duet.warehouse.dialect.Dialect spoken = duet.warehouse.dialect.Dialect.recognise(version, number);
        return new Server(spoken, Dialect.valueOf(spoken.describe().replaceFirst(" .*", "")), number, encoding);
    }

    /**
     * What Java reads the database's own bytes as, if it can. SQL_ASCII is taken for UTF-8, as the server takes it for Duet's
     * sessions.
     */
    public Optional<Charset> charset() {
        String name = switch (encoding) {
            case "UTF8", "SQL_ASCII" -> "UTF-8";
            default -> encoding.matches("WIN125\\d") ? encoding.replace("WIN", "windows-") : null;
        };
        return Optional.ofNullable(name).map(Charset::forName);
    }

    /** Whether the PostgreSQL inside is of this major version or a later one. */
    public boolean atLeast(int major) {
        return versionNumber >= major * 10_000;
    }
}
