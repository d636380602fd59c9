package duet.warehouse.change;

import duet.model.Sql;
import duet.model.shape.StoredTable;
import duet.warehouse.Session;

/** A table's row count and a hash of its rows that does not depend on their order or placement. */
public record RowHash(long rows, String hash) {
    public static RowHash of(Session session, StoredTable table) {
        return session.one(
                """
                select count(*), coalesce(sum(('x' || substr(md5(row(%s)::text), 1, 15))::bit(60)::bigint), 0) from only %s""".formatted(Sql.identifiers(table.columns()), table.name().sql()),
                row -> new RowHash(row.getLong(1), row.getString(2)));
    }
}
