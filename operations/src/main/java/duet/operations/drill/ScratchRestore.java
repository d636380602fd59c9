package duet.operations.drill;

import duet.archive.Archived;
import duet.archive.host.ArchiveLocations;
import duet.model.JobId;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.Units;
import duet.operations.restore.ArchiveRestore;
import duet.sites.Site;

/** Restores a table from an archive into a schema of its own, counts its rows, and drops that schema. */
final class ScratchRestore {
    private ScratchRestore() {}

    /** Returns what was restored, or throws. */
    static String prove(ArchiveLocations archives, String archive, Site site, TableName table) {
        TableName scratch = new TableName("duet_drill_" + JobId.random(), table.name());
        String schema = Sql.identifier(scratch.schema());
        site.sessions().run(session -> session.execute("create schema " + schema));
        try {
            Archived restored = new ArchiveRestore(archives, archive, site).copy(table, scratch);
            long rows = site.sessions().call(session -> {
                session.allowTimeFor(restored.bytes());
                return session.one("select count(*) from " + scratch.sql(), row -> row.getLong(1));
            });
            if (rows != restored.table().rows()) {
                throw Problem.DAMAGED.error("it came back with " + Units.count(rows, "row") + ", the manifest says "
                        + Units.count(restored.table().rows()));
            }
            return Units.count(rows, "row") + " of version "
                    + restored.version().version() + ", restored on site " + site.name();
        } finally {
            site.sessions().run(session -> session.execute("drop schema " + schema + " cascade"));
        }
    }
}
