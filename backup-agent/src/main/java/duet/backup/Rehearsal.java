package duet.backup;

import duet.model.Folder;
import duet.model.TableName;
import duet.model.Topology;
import duet.model.VersionId;
import duet.model.shape.Placement;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.transport.Agents;
import duet.transport.Job;
import duet.warehouse.Session;
import duet.warehouse.SessionPool;
import duet.warehouse.change.Physical;
import java.util.List;

/** A dump of empty temporary tables: one through the coordinator, and one on all segments if there are any. */
final class Rehearsal {
    private Rehearsal() {}

    static void run(Session session, SessionPool sessions, Job job, Agents agents, Topology topology) {
        RowDump dump = new RowDump(session, sessions, job, agents, topology, 0);
        session.begin();
        for (Placement placement : session.dialect().hasSegments()
                ? List.of(Placement.LOCAL, Placement.RANDOM)
                : List.of(Placement.LOCAL)) {
            TableName name = new TableName("pg_temp", "duet_rehearsal_" + placement);
            session.execute("create table " + name.sql() + " (n int)"
                    + (session.dialect().hasSegments() ? " distributed randomly" : ""));
            long oid = session.one("select ?::regclass::oid", row -> row.getLong(1), name.sql());
            StoredTable table =
                    new StoredTable(name, List.of("n"), false, Storage.HEAP, placement, topology.segments());
            dump.add(name, Physical.plain(table, oid, "", "", 0), new Folder(new VersionId(1, 1), job.id()), null);
        }
        dump.copy(null);
        dump.slices();
        session.rollback();
    }
}
