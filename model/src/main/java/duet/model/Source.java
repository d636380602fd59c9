package duet.model;

import static java.util.Objects.requireNonNull;

import java.time.Instant;

/**
 * Where and when a version was dumped.
 *
 * @param segments 0 on PostgreSQL
 * @param dataFormat how the chunks spell rows
 */
public record Source(String site, Instant snapshotAt, int segments, String encoding, String dataFormat) {
    public static final String COPY_TEXT = "copy-text";

    public Source {
        requireNonNull(site, "site");
        requireNonNull(snapshotAt, "snapshot_at");
        requireNonNull(encoding, "encoding");
        if (!COPY_TEXT.equals(dataFormat)) {
            throw Problem.REFUSED.error("this release of Duet cannot read the data format " + dataFormat);
        }
    }
}
