package duet.operations.drill;

import duet.model.TableName;
import duet.operations.check.Check;
import duet.sites.compare.Finding;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a drill found.
 *
 * @param checks one for each thing that was checked
 */
public record DrillReport(
        String by,
        String host,
        Instant startedAt,
        double seconds,
        String primary,
        long epoch,
        boolean ready,
        List<Coverage> standbys,
        List<Check> checks) {
    /**
     * How much of the primary one standby has.
     *
     * @param current the tables that have not changed on the primary since it got them
     * @param atRisk the others, whose changes a failover would lose
     * @param heardAt the time of the last poll that it was told of
     * @param atRiskSince that of the oldest data at risk
     */
    public record Coverage(
            String site,
            int tables,
            int current,
            List<AtRisk> atRisk,
            int pendingRequests,
            Instant heardAt,
            @Nullable Instant atRiskSince) {}

    /**
     * A table that a failover would not find as the primary has it.
     *
     * @param snapshotAt null if the standby never got it
     */
    public record AtRisk(
            TableName table, Finding.Kind kind, @Nullable Instant snapshotAt) {}
}
