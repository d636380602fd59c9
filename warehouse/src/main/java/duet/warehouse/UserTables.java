package duet.warehouse;

import duet.model.TableName;
import duet.warehouse.change.LargeObjects;
import duet.warehouse.dialect.Phrase;
import java.util.SortedSet;
import java.util.TreeSet;

/** Lists what there is to replicate: users' tables of every kind, with partitions counted as part of their root, and the large objects. */
public final class UserTables {
    /** A literal of the pattern of the schemas that are the server's or Duet's. */
    public static final String RESERVED_SCHEMAS = "'^(pg_.*|duet(_dropped_[0-9]+)?|information_schema|gp_toolkit)$'";

    // Cloudberry's directory tables (d) are listed so that they are refused, and not passed over.
    private static final String QUERY = """
            select n.nspname, c.relname from pg_class c join pg_namespace n on n.oid = c.relnamespace
            where c.relkind in ('r', 'p', 'm', 'f', 'd') and c.relpersistence <> 't'
              and n.nspname !~ %s
              and (c.relkind in ('r', 'p') or not exists (
                  select 1 from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e'))
              and not %s""";

    private UserTables() {}

    public static SortedSet<TableName> list(Session session) {
        return list(session, () -> {});
    }

    /** In a transaction, which {@code recover} takes back to a savepoint if a name is unreadable. */
    public static SortedSet<TableName> list(Session session, Runnable recover) {
        String query = QUERY.formatted(RESERVED_SCHEMAS, session.sql(Phrase.IS_PARTITION));
        SortedSet<TableName> tables = new TreeSet<>(Unreadable.listIn(
                session, recover, query, 2, row -> new TableName(row.getString(1), row.getString(2))));
        if (LargeObjects.exist(session)) {
            tables.add(TableName.LARGE_OBJECTS);
        }
        return tables;
    }
}
