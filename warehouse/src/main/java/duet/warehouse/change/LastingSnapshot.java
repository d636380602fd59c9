package duet.warehouse.change;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.SessionPool;
import duet.warehouse.Unreadable;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One snapshot under which tables are read a few at a time, each locked only meanwhile. A lock that comes after the snapshot is
 * good only if the table still has the files and the columns that the snapshot shows.
 */
public final class LastingSnapshot {
    private final Session session;
    private final SessionPool sessions;
    private final Instant takenAt;

    /** The {@code first} tables are locked beforehand, if that can be had, and stay so until the first release. */
    public LastingSnapshot(Session session, SessionPool sessions, Collection<TableName> first) {
        this.session = session;
        this.sessions = sessions;
        Map<TableName, Located> located = Located.find(session, first);
        session.beginRepeatableRead();
        session.execute("savepoint some_tables");
        located.forEach((table, where) -> session.attempt(() -> Snapshot.lock(session, Map.of(table, where))));
        takenAt = Snapshot.start(session);
    }

    public Instant takenAt() {
        return takenAt;
    }

    /** Locks tables until the next release. Throws if one is locked, or can no longer be read as the snapshot has it. */
    public Snapshot lock(List<TableName> tables) {
        Map<TableName, Located> located = Located.find(session, tables);
        for (TableName table : Sets.difference(Set.copyOf(tables), located.keySet())) {
            throw Problem.REFUSED.error(table, Unreadable.NAME);
        }
        Snapshot.lock(session, located);
        Snapshot then = Snapshot.read(session, takenAt, located);
        List<StoredTable> relations = then.stored().values().stream()
                .map(Physical::table)
                .filter(table -> table.storage() != Storage.LARGE_OBJECTS)
                .toList();
        sessions.call(present -> Physical.read(present, relations)).forEach((name, now) -> {
            Physical earlier = requireNonNull(then.stored().get(name));
            if (now.oid() != earlier.oid() || !now.layout().equals(earlier.layout())) {
                throw Problem.FAILED.error(name, "it was truncated, replaced or altered after the snapshot");
            }
        });
        return then;
    }

    /** Also after a statement has failed. */
    public void release() {
        session.rollbackTo("some_tables");
    }
}
