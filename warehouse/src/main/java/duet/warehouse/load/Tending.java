package duet.warehouse.load;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.TableName;
import duet.warehouse.Located;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.Turns;
import duet.warehouse.change.Compaction;
import duet.warehouse.change.Fingerprints;
import duet.warehouse.change.Physical;
import duet.warehouse.code.Confinement;
import duet.warehouse.code.Reader;
import duet.warehouse.code.Readers;
import duet.warehouse.dialect.Capability;
import duet.warehouse.dialect.Phrase;
import duet.warehouse.dialect.PinnedSettings;
import duet.warehouse.shape.ShapeReader;
import duet.warehouse.site.Ledger;
import duet.warehouse.site.LedgerEntry;
import duet.warehouse.site.SiteSchema;
import java.util.List;
import java.util.Map;

/** The ANALYZE and VACUUM that follow a load, outside its transaction. */
public final class Tending {
    private Tending() {}

    /** Does nothing if the table has gone. Returns whether VACUUM had to leave space that a later one could free. */
    @CanIgnoreReturnValue
    public static boolean tend(Session session, TableName part, boolean analyze, boolean vacuum) {
        Located table = Located.find(session, List.of(part)).get(part);
        if (table == null) {
            return false;
        }
        Reader reader = Readers.of(session, List.of(part)).getOrDefault(part, Reader.DIRECT);
        boolean vacuums = vacuum && !reader.belowOwner();
        boolean turnedAway = vacuums && !tryVacuum(session, part, table, reader.path());
        if (analyze) {
            session.begin();
            Confinement.begin(session);
            reader.path().execute(session, "analyze " + part.sql());
            session.commit();
        }
        if (!vacuums || !session.has(Capability.APPEND_OPTIMIZED_TABLES) || !SiteSchema.isPresent(session)) {
            return turnedAway;
        }
        Turns.take(session, List.of(table.root()));
        session.beginRepeatableRead();
        // A segment's process may have no lock_timeout, so only the coordinator can be relied on not to wait.
        Located.lock(session, Map.of(part, table), "access share mode nowait");
        recordCompaction(session, table.root(), part);
        boolean spaceRemains = turnedAway || DeadSpace.remains(session, table.oid());
        session.commit();
        Turns.release(session);
        return spaceRemains;
    }

    /** VACUUM would run its indexes' functions with its owner's rights, and cannot be confined, as it takes no transaction. */
    public static boolean cannotCompact(Physical table) {
        return table.appendOptimized() != null && table.reader().belowOwner();
    }

    /** One that a lock turns away may have compacted some files already. */
    private static boolean tryVacuum(Session session, TableName part, Located table, SearchPath path) {
        session.execute(session.sql(Phrase.FORGET_ROW_COUNTS, table.oid()));
        session.execute(session.sql(Phrase.VACUUM_YIELDS));
        boolean finished =
                session.unlessBusy(() -> path.around("vacuum " + part.sql()).forEach(session::execute));
        session.execute(SearchPath.PINNED.set() + "; set " + PinnedSettings.LOCK_TIMEOUT);
        return finished;
    }

    /** After a promotion the ledger's fingerprints must be the very ones that dumps find. */
    private static void recordCompaction(Session session, TableName root, TableName part) {
        LedgerEntry entry = Ledger.newest(session, List.of(root)).get(root);
        if (entry != null) {
            Map<TableName, Physical> physical = Physical.read(
                    session, ShapeReader.alone(session, part).stored().stream().toList());
            Map<TableName, String> now = Fingerprints.of(session, physical.values());
            String earlier = Compaction.earlierFingerprints(session, physical, now, List.of(entry))
                    .get(part);
            if (earlier != null) {
                Ledger.add(
                        session,
                        List.of(entry.withParts(entry.parts().stream()
                                .map(loaded -> earlier.equals(loaded.local())
                                        ? loaded.withLocal(requireNonNull(now.get(part)))
                                        : loaded)
                                .toList())));
            }
        }
    }
}
