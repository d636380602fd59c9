package duet.warehouse.change;

import static java.util.Objects.requireNonNull;

import duet.model.TableName;
import duet.warehouse.CopySql;
import duet.warehouse.Session;
import duet.warehouse.site.LedgerEntry;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * VACUUM moves an append-optimized table's rows to another file, which changes its fingerprint as a write would. On a
 * primary that costs a copy. On a standby, where VACUUM follows each refresh and nobody writes, it is recognised: the
 * files have shrunk, the coordinator has counted no statement, and the table has as many rows as it was given.
 */
public final class Compaction {
    private Compaction() {}

    /** For those of a standby's tables that were only compacted since their load, the fingerprint that they had then. */
    public static Map<TableName, String> earlierFingerprints(
            Session standby,
            Map<TableName, Physical> tables,
            Map<TableName, String> fingerprints,
            Collection<LedgerEntry> ledger) {
        Map<String, LedgerEntry.Loaded> byFiles = new HashMap<>();
        ledger.stream()
                .flatMap(entry -> entry.parts().stream())
                .forEach(part -> Fingerprint.parse(part.local()).ifPresent(then -> byFiles.put(then.files(), part)));
        Map<TableName, String> earlier = new HashMap<>();
        fingerprints.forEach((name, text) -> {
            Fingerprint now = Fingerprint.parse(text).orElseThrow();
            LedgerEntry.Loaded loaded = byFiles.get(now.files());
            if (loaded != null
                    && now.looksCompactedSince(Fingerprint.parse(loaded.local()).orElseThrow())
                    && Objects.equals(loaded.rows(), count(standby, requireNonNull(tables.get(name))))) {
                earlier.put(name, requireNonNull(loaded.local()));
            }
        });
        return earlier;
    }

    private static Long count(Session session, Physical table) {
        return table.reader()
                .one(session, "select count(*) from " + CopySql.rowsOf(table.table()), row -> row.getLong(1));
    }
}
