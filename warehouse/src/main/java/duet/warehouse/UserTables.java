package duet.warehouse;

import duet.model.TableName;
import java.util.SortedSet;
import java.util.TreeSet;

/** Lists what there is to replicate: users' tables of every kind, with partitions counted as part of their root. */
public final class UserTables {
    private static final String QUERY = """
            select n.nspname, c.relname from pg_class c join pg_namespace n on n.oid = c.relnamespace
            where c.relkind in ('r', 'p', 'm', 'f') and c.relpersistence <> 't'
              and n.nspname !~ '^(pg_.*|duet|information_schema|gp_toolkit)$'
              and not exists (select 1 from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
              and not\s""";

    private UserTables() {}

    public static SortedSet<TableName> list(Session session) {
        String isPartition = session.dialect() == Dialect.GREENPLUM_6
                ? "exists (select 1 from pg_partition_rule where parchildrelid = c.oid)"
                : "c.relispartition";
        return new TreeSet<>(
                session.list(QUERY + isPartition, row -> new TableName(row.getString(1), row.getString(2))));
    }
}
