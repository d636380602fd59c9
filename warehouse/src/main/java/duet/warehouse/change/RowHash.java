package duet.warehouse.change;

import duet.model.Sql;
import duet.model.shape.StoredTable;
import duet.warehouse.CopySql;
import duet.warehouse.Session;

/** A table's row count and a hash of its rows that does not depend on their order or placement. */
public record RowHash(long rows, String hash) {
    public static RowHash of(Session session, Physical part) {
        StoredTable table = part.table();
        return part.reader()
                .one(
                        session,
                        "select count(*), coalesce(sum(('x' || substr(md5(row(%s)::text), 1, 15))::bit(60)::bigint), 0) from %s"
                                .formatted(Sql.identifiers(table.columns()), CopySql.rowsOf(table)),
                        row -> new RowHash(row.getLong(1), row.getString(2)));
    }
}
