package duet.warehouse;

import duet.model.Problem;
import java.nio.charset.Charset;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What answers at the other end of a session.
 *
 * @param versionNumber the server_version_num of the PostgreSQL inside it
 */
public record Server(Dialect dialect, int versionNumber, String encoding) {
    private static final Pattern GREENPLUM_FAMILY =
            Pattern.compile("Greenplum Database|Greengage Database|Cloudberry|WarehousePG");

    /** Recognises a server from its version() text, or refuses it. */
    static Server recognise(String version, int number, String encoding) {
        boolean greenplum = GREENPLUM_FAMILY.matcher(version).find();
        if (greenplum && number / 100 == 904) {
            return new Server(Dialect.GREENPLUM_6, number, encoding);
        }
        if (number < 120_000) {
            throw Problem.REFUSED.error(
                    "Duet needs PostgreSQL 12, Greenplum 6 or something later. This server is " + version);
        }
        Dialect family = number < 140_000 ? Dialect.GREENPLUM_7 : Dialect.CLOUDBERRY;
        return new Server(greenplum ? family : Dialect.POSTGRESQL, number, encoding);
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
