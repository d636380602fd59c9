package duet.warehouse.site;

import duet.warehouse.Cells;
import duet.warehouse.Session;
import java.time.Instant;

/** A site's own time, which is the one that its snapshots and requests are stamped with. */
public final class SiteClock {
    private SiteClock() {}

    public static Instant now(Session session) {
        return session.one("select clock_timestamp()", row -> Cells.instant(row, 1));
    }
}
