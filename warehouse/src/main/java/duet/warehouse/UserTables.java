package duet.warehouse;

import duet.model.TableName;
import duet.warehouse.change.LargeObjects;
import java.util.SortedSet;
import java.util.TreeSet;

/** Lists what there is to replicate: users' tables of every kind, with partitions counted as part of their root, and the large objects. */
public final class UserTables {
    private static final String QUERY = """
            select n.nspname, c.relname from pg_class c join pg_namespace n on n.oid = c.relnamespace
            where c.relkind in ('r', 'p', 'm', 'f') and c.relpersistence <> 't'
              and n.nspname !~ '^(pg_.*|duet(_dropped_[0-9]+)?|information_schema|gp_toolkit)$'
              and (c.relkind in ('r', 'p') or not exists (
                  select 1 from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e'))
              and not\s""";

    private UserTables() {}

    public static SortedSet<TableName> list(Session session) {
        String isPartition = session.dialect() == Dialect.GREENPLUM_6
                ? "exists (select 1 from pg_partition_rule where parchildrelid = c.oid)"
                : "c.relispartition";
        SortedSet<TableName> tables = new TreeSet<>(Unreadable.list(
                session, QUERY + isPartition, 2, row -> new TableName(row.getString(1), row.getString(2))));
        if (LargeObjects.exist(session)) {
            tables.add(TableName.LARGE_OBJECTS);
        }
        return tables;
    }
}
