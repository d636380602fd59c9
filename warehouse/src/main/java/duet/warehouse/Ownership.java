package duet.warehouse;

import com.google.common.collect.Lists;
import duet.model.Drop;
import duet.model.Problem;
import duet.model.TableName;
import java.util.List;
import java.util.Map;

/** A drop may name a table that the primary no longer has, so its requester is checked wherever the table exists. */
public final class Ownership {
    private Ownership() {}

    public static void require(Session session, List<Drop> drops) {
        if (drops.isEmpty()) {
            return;
        }
        Map<TableName, Located> present = Located.find(session, Lists.transform(drops, Drop::table));
        for (Drop drop : drops) {
            Located table = present.get(drop.table());
            if (table != null
                    && !session.list(
                                    "select pg_has_role(r.oid, c.relowner, 'usage') from pg_class c, pg_roles r where c.oid = ?::bigint::oid and r.rolname = ?",
                                    row -> row.getBoolean(1),
                                    table.oid(),
                                    drop.requestedBy())
                            .contains(true)) {
                throw Problem.REFUSED.error(
                        drop.table(),
                        drop.requestedBy() + " asked to drop it, but does not own it on " + session.label());
            }
        }
    }
}
