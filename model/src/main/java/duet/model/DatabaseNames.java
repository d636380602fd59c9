package duet.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;

/** What a further database is called where not every name will do: in folders, schemas and metrics. */
public final class DatabaseNames {
    private static final int LONGEST = 40;

    private DatabaseNames() {}

    /** It is stored, so it must never change. */
    public static String plain(String database) {
        if (database.matches("[a-z0-9_]{1," + LONGEST + "}")) {
            return database;
        }
        return Ascii.truncate(Ascii.toLowerCase(database).replaceAll("[^a-z0-9_]", "_"), LONGEST, "") + "_"
                + Hashing.sha256().hashString(database, UTF_8).toString().substring(0, 8);
    }

    /** Its place within an archive or a spool. */
    public static String folder(String database) {
        return "databases/" + plain(database);
    }
}
