package duet.warehouse.site;

import duet.model.TableName;
import duet.model.VersionId;
import duet.warehouse.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What two sites are known to have in common, from their ledgers alone. A ledger pairs a table's fingerprint here with
 * its fingerprint on the primary of the time. Restated against a new primary, it spares the copying of every table that
 * has changed on neither side.
 */
public final class Kinship {
    /** In place of a shape's digest: the definitions have to be compared. */
    public static final String UNKNOWN_SHAPE = "";

    private Kinship() {}

    /** The newest entry of every table that a site's ledger knows. */
    public static Map<TableName, LedgerEntry> ledgerOf(Session site) {
        return Ledger.newest(
                site,
                site.list("select distinct table_name from duet.applied", row -> TableName.parse(row.getString(1))));
    }

    /** The entries that {@code follower} would have if the primary of {@code epoch} had sent it what they share. */
    public static Map<TableName, LedgerEntry> restate(
            Map<TableName, LedgerEntry> ofPrimary,
            SiteRecord follower,
            Map<TableName, LedgerEntry> ofFollower,
            long epoch) {
        Map<TableName, LedgerEntry> restated = new HashMap<>();
        ofPrimary.forEach((table, entry) -> {
            Map<String, String> there = fingerprintsOn(follower, ofFollower.get(table), entry);
            List<LedgerEntry.Loaded> parts = entry.parts().stream()
                    .filter(part -> part.local() != null && part.source() != null && there.containsKey(part.source()))
                    .map(part -> new LedgerEntry.Loaded(part.local(), there.get(part.source()), 0, "", null, null))
                    .toList();
            if (!entry.dropped()
                    && entry.isEvidence()
                    && parts.size() == entry.parts().size()
                    && parts.size() == there.size()) {
                // Dumps are numbered from 1, so each one is newer than this.
                restated.put(
                        table,
                        new LedgerEntry(
                                table,
                                new VersionId(epoch, 0),
                                entry.snapshotAt(),
                                false,
                                entry.rows(),
                                UNKNOWN_SHAPE,
                                parts));
            }
        });
        return restated;
    }

    /** The follower's fingerprints, by those of the site that the entry came from. That may be the follower itself. */
    private static Map<String, String> fingerprintsOn(
            SiteRecord follower, @Nullable LedgerEntry own, LedgerEntry entry) {
        Map<String, String> bySource = new HashMap<>();
        if (entry.version().epoch() == follower.ledEpoch()) {
            entry.parts().stream()
                    .flatMap(part -> Stream.ofNullable(part.source()))
                    .forEach(source -> bySource.put(source, source));
        } else if (own != null
                && own.isEvidence()
                && own.version().epoch() == entry.version().epoch()) {
            for (LedgerEntry.Loaded part : own.parts()) {
                if (part.source() != null && part.local() != null) {
                    bySource.put(part.source(), part.local());
                }
            }
        }
        return bySource;
    }
}
