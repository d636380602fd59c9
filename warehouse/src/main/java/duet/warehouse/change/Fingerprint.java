package duet.warehouse.change;

import com.google.common.base.Strings;
import duet.model.Json;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The pieces of a part's evidence of change, which manifests and ledgers store as one text.
 *
 * @param files the table's identity, its files and its columns
 * @param context what decides how its bytes print, and which history of the server wrote them
 * @param rows what its files hold
 * @param counters set for an append-optimized table
 */
public record Fingerprint(
        String files, String context, String rows, @Nullable Counters counters) {
    private static final Pattern SPELLING = Pattern.compile("(\\w+)\\.(\\w+)\\.(\\w+)(?:\\.(\\d+)\\.(\\d+))?");
    private static final int DIGITS = 16;

    /**
     * Never proof that a table is unchanged. They tell a VACUUM of a standby's table from a write to it.
     *
     * @param writes the statements that the coordinator has counted
     * @param stored the rows in the files, deleted ones too
     */
    public record Counters(long writes, long stored) {}

    static Fingerprint of(Object files, Object context, Object rows, @Nullable Counters counters) {
        return new Fingerprint(digest(files), digest(context), digest(rows), counters);
    }

    /** Empty for no evidence, and for that of release 0.2.0, which could miss a write. */
    public static Optional<Fingerprint> parse(@Nullable String stored) {
        Matcher pieces = SPELLING.matcher(Strings.nullToEmpty(stored));
        return !pieces.matches()
                ? Optional.empty()
                : Optional.of(new Fingerprint(
                        pieces.group(1),
                        pieces.group(2),
                        pieces.group(3),
                        pieces.group(4) == null
                                ? null
                                : new Counters(Long.parseLong(pieces.group(4)), Long.parseLong(pieces.group(5)))));
    }

    /** Whether both are of the same files with the same columns, though perhaps with other rows. */
    public boolean sharesFilesWith(Fingerprint other) {
        return files.equals(other.files) && context.equals(other.context);
    }

    /** Whether the files have shrunk since, with no statement counted. */
    boolean looksCompactedSince(Fingerprint earlier) {
        return sharesFilesWith(earlier)
                && counters != null
                && earlier.counters != null
                && counters.writes() == earlier.counters.writes()
                && counters.stored() < earlier.counters.stored();
    }

    /** Equal for a table that nobody has written to, whatever was done to its types. */
    public String withoutContext() {
        return files + rows;
    }

    @Override
    public String toString() {
        return files + "." + context + "." + rows
                + (counters == null ? "" : "." + counters.writes() + "." + counters.stored());
    }

    private static String digest(Object evidence) {
        return Json.digest(evidence).substring(0, DIGITS);
    }
}
