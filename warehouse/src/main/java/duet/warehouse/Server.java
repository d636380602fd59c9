package duet.warehouse;

import duet.warehouse.dialect.Dialect;
import java.nio.charset.Charset;
import java.util.Optional;

/** What answers at the other end of a session. */
public record Server(Dialect dialect, String encoding) {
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
