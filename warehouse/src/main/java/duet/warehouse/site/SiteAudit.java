package duet.warehouse.site;

import duet.model.Deed;
import duet.warehouse.Cells;
import duet.warehouse.Session;
import java.util.List;
import java.util.UUID;

/** A site's copy of the changes of role and the restores. Rows are only added, so a command has one for its start and one for its end. */
public final class SiteAudit {
    private SiteAudit() {}

    public static void add(Session site, Deed deed) {
        if (Carried.isKept(site)) {
            site.update(
                    "insert into duet.audit values (?, ?, ?, ?, ?, ?::text)",
                    deed.id(),
                    deed.startedAt(),
                    deed.operator(),
                    deed.host(),
                    deed.command(),
                    deed.result());
        }
    }

    public static List<Deed> read(Session site) {
        return !Carried.isKept(site)
                ? List.of()
                : site.list(
                        "select distinct on (id) * from duet.audit order by id, result nulls last",
                        row -> new Deed(
                                row.getObject(1, UUID.class),
                                Cells.instant(row, 2),
                                row.getString(3),
                                row.getString(4),
                                row.getString(5),
                                row.getString(6)));
    }
}
