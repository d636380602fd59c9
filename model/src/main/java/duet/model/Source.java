package duet.model;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.List;

/**
 * Where and when a version was dumped.
 *
 * @param segments 0 on PostgreSQL
 * @param hosts those whose spools hold chunks that only a list names
 */
public record Source(String site, Instant snapshotAt, int segments, String encoding, List<String> hosts) {
    public Source {
        requireNonNull(site, "site");
        requireNonNull(snapshotAt, "snapshot_at");
        requireNonNull(encoding, "encoding");
        hosts = List.copyOf(hosts);
    }
}
