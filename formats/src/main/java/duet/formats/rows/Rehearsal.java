package duet.formats.rows;

import duet.formats.Dumper;
import duet.formats.Workplace;
import duet.model.Folder;
import duet.model.TableName;
import duet.model.VersionId;
import duet.model.shape.Placement;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.warehouse.Session;
import duet.warehouse.TrialTables;
import duet.warehouse.change.Physical;
import java.util.List;

/** A dump of empty temporary tables: one through the coordinator, and one on all segments if there are any. */
public final class Rehearsal {
    private Rehearsal() {}

    public static void run(Workplace place) {
        Session session = place.session();
        RowDump dump =
                new RowDump(new Workplace(session, place.sessions(), place.job(), place.agents(), place.topology(), 0));
        session.begin();
        for (Placement placement : place.topology().segments() > 0
                ? List.of(Placement.LOCAL, Placement.RANDOM)
                : List.of(Placement.LOCAL)) {
            TableName name = new TableName("pg_temp", "duet_rehearsal_" + placement);
            long oid = TrialTables.createTable(session, name);
            StoredTable table = new StoredTable(
                    name,
                    List.of("n"),
                    false,
                    Storage.HEAP,
                    placement,
                    place.topology().segments());
            dump.plan(new Dumper.Order(
                    name,
                    1,
                    null,
                    Physical.plain(table, oid, "", "", 0),
                    null,
                    null,
                    new Folder(new VersionId(1, 1), place.job().id()),
                    List.of(),
                    null));
        }
        dump.copy(null);
        dump.pieces();
        session.rollback();
    }
}
