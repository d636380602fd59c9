package duet.backup;

import com.google.common.collect.Maps;
import duet.formats.Workplace;
import duet.model.Evidence;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.TableName;
import duet.warehouse.UserTables;
import duet.warehouse.change.Fingerprints;
import duet.warehouse.change.LastingSnapshot;
import duet.warehouse.change.Snapshot;
import duet.warehouse.shape.DependentViews;
import java.time.Instant;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.stream.Stream;

/** Every table as of one snapshot, to be compared and dumped a few at a time. */
public final class WholeDatabase {
    private final Backup backup;
    private final Workplace place;
    private final LastingSnapshot snapshot;
    private final SortedSet<TableName> tables;

    /** Drawn at once, so that no dump with a later snapshot gets a lower number. */
    private final Iterator<Folder> folders;

    /** Locked tables, with what the snapshot shows of each. */
    public record Locked(Snapshot snapshot, Map<TableName, Evidence> evidence) {}

    WholeDatabase(Backup backup, Workplace place, Collection<TableName> first) {
        this.backup = backup;
        this.place = place;
        snapshot = new LastingSnapshot(place.session(), place.sessions(), first);
        tables = UserTables.list(place.session(), snapshot::release);
        folders = backup.newFolders(place, tables.size()).iterator();
    }

    public Instant takenAt() {
        return snapshot.takenAt();
    }

    public SortedSet<TableName> tables() {
        return tables;
    }

    /** Empty if they are too large to hold each other's locks. After that or a failure, call {@link #release}. */
    public Optional<Locked> lock(List<TableName> some) {
        Snapshot locked = snapshot.lock(some);
        if (some.size() > 1 && locked.bytes() > Backup.BATCH_BYTES) {
            return Optional.empty();
        }
        place.session().allowTimeFor(locked.bytes());
        Map<TableName, String> fingerprints =
                Fingerprints.of(place.session(), locked.stored().values());
        return Optional.of(new Locked(locked, Maps.toMap(some, table -> locked.evidenceOf(table, fingerprints))));
    }

    /** Dumps some of the locked tables, and releases them all. */
    public List<Manifest> dump(Locked locked, List<DumpOrder> orders) {
        List<Manifest> versions = orders.isEmpty()
                ? List.of()
                : backup.write(
                        place,
                        locked.snapshot(),
                        Stream.generate(folders::next).limit(orders.size()).toList(),
                        orders,
                        null,
                        this::release,
                        // Reading them ends a transaction.
                        some -> place.sessions().call(other -> DependentViews.read(other, some)));
        release();
        return versions;
    }

    public void release() {
        snapshot.release();
    }
}
