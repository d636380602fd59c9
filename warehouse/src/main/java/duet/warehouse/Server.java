package duet.warehouse;

import duet.warehouse.dialect.Dialect;
import duet.warehouse.dialect.PinnedSettings;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.Optional;

/**
 * What answers at the other end of a session.
 *
 * @param queues whether it can make a transaction wait for a place in a resource group, and limit that wait
 */
public record Server(Dialect dialect, String encoding, boolean queues) {
    /** What each of its sessions runs first. */
    String settings() {
        return (queues ? ResourceGroup.LIMIT_WAIT + "; " : "") + PinnedSettings.forSession(dialect);
    }

    /** The same limit for its own programs, as variables of their environment. */
    public Map<String, String> environment() {
        return queues ? ResourceGroup.LIMIT_PROGRAMS_WAIT : Map.of();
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
}
