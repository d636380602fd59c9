package duet.operations.drill;

import duet.archive.Archived;
import duet.archive.host.ArchiveLocations;
import duet.model.JobId;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.operations.restore.ArchiveRestore;
import duet.sites.Site;
import duet.warehouse.TrialTables;

/** Restores a table from an archive into a schema of its own, counts its rows, and drops that schema. */
final class ScratchRestore {
    private ScratchRestore() {}

    /** Returns what was restored, or throws. */
    static String prove(ArchiveLocations archives, String archive, Site site, TableName table) {
        TableName scratch = new TableName("duet_drill_" + JobId.random(), table.name());

        site.sessions().run(session -> TrialTables.createSchema(session, scratch.schema()));
        try {
            Archived restored = new ArchiveRestore(archives, archive, site).copy(table, scratch);
            long rows = site.sessions().call(session -> {
                session.allowTimeFor(restored.bytes());
                return TrialTables.countRows(session, scratch);
            });
            if (rows != restored.table().rows()) {
                throw Problem.DAMAGED.error("it came back with " + Units.count(rows, "row") + ", the manifest says "
                        + Units.count(restored.table().rows()));
            }
            return Units.count(rows, "row") + " of version "
                    + restored.version().version() + ", restored on site " + site.name();
        } finally {
            site.sessions().run(session -> TrialTables.dropSchema(session, scratch.schema()));
        }
    }
}
