package duet.warehouse.site;

import duet.model.Sql;
import duet.model.TableName;
import duet.warehouse.Cells;
import duet.warehouse.Session;
import duet.warehouse.shape.Relocation;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tables that the primary has dropped, and that a site keeps for a while where only superusers can read them. */
public final class Quarantine {
    /** One table. It has the time of a snapshot if Duet loaded it. */
    public record Kept(
            TableName table, String schema, @Nullable Instant snapshotAt) {}

    private Quarantine() {}

    public static void add(Session site, Kept kept) {
        site.update(
                "insert into duet.dropped values (?, ?, ?::timestamptz)",
                kept.table().toString(),
                kept.schema(),
                kept.snapshotAt());
    }

    /** Leaves out those that somebody has removed by hand. */
    public static List<Kept> olderThan(Session site, Duration age) {
        return !Carried.isKept(site)
                ? List.of()
                : site.list(
                        "select table_name, kept_in, snapshot_at from duet.dropped where dropped_at < now() - ? * interval '1 ms'"
                                + " and kept_in in (select nspname::text from pg_namespace)",
                        row -> new Kept(
                                TableName.parse(row.getString(1)),
                                row.getString(2),
                                row.getObject(3) == null ? null : Cells.instant(row, 3)),
                        age.toMillis());
    }

    /** Throws if something else has come to depend on it. */
    public static void remove(Session site, Kept kept) {
        site.begin();
        site.execute("set local lock_timeout = '500ms'; set local session_replication_role = replica");
        Relocation.drop(site, new TableName(kept.schema(), kept.table().name()));
        site.execute("drop schema " + Sql.identifier(kept.schema()));
        site.update("delete from duet.dropped where kept_in = ?", kept.schema());
        site.commit();
    }
}
