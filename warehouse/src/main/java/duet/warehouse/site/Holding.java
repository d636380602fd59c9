package duet.warehouse.site;

import duet.model.TableName;
import duet.warehouse.Cells;
import duet.warehouse.Session;
import java.time.Instant;
import java.util.List;

/** What a site's ledger last said of a table, without its parts. */
public record Holding(TableName table, long epoch, Instant snapshotAt, Kind kind) {
    /** How it came about. */
    public enum Kind {
        LOADED,
        /** It was there already, under another name or from another primary. */
        INHERITED,
        DROPPED
    }

    public static List<Holding> all(Session site) {
        return read(site, "true");
    }

    /** Those that can come about without a version. */
    public static List<Holding> notLoaded(Session site) {
        return read(site, "dropped or shape = ''");
    }

    private static List<Holding> read(Session site, String condition) {
        return site.list(
                """
                select table_name, epoch, snapshot_at, case when dropped then 'DROPPED' when shape = '' then 'INHERITED' else 'LOADED' end
                from (select distinct on (table_name) table_name, epoch, snapshot_at, dropped, shape from duet.applied
                      order by table_name, epoch desc, sequence desc, applied_at desc) newest
                where %s""".formatted(condition),
                row -> new Holding(
                        TableName.parse(row.getString(1)),
                        row.getLong(2),
                        Cells.instant(row, 3),
                        Kind.valueOf(row.getString(4))));
    }
}
