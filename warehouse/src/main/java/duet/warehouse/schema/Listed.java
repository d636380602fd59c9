package duet.warehouse.schema;

import com.google.common.collect.Maps;
import duet.model.TableName;
import duet.warehouse.Session;
import duet.warehouse.Unreadable;
import duet.warehouse.UserTables;
import java.util.Map;

/**
 * A view or a sequence, as a site's catalog lists it.
 *
 * @param dependent whether it comes with its table or extension, rather than on its own
 */
record Listed(TableName name, boolean sequence, boolean dependent) {
    // The order of creation is nearly always one in which they can be created again.
    private static final String QUERY = """
            select nspname, relname, relkind = 'S', c.oid in (
                select objid from pg_depend where classid = 'pg_class'::regclass and deptype in ('a', 'i', 'e'))
            from pg_class c join pg_namespace n on n.oid = relnamespace
            where relkind in ('v', 'S') and c.oid >= 16384 and nspname !~ %s
            order by relkind = 'v', c.oid
            """.formatted(UserTables.RESERVED_SCHEMAS);

    static Map<TableName, Listed> readAll(Session site) {
        return Maps.uniqueIndex(
                Unreadable.list(
                        site,
                        QUERY,
                        4,
                        row -> new Listed(
                                new TableName(row.getString(1), row.getString(2)),
                                row.getBoolean(3),
                                row.getBoolean(4))),
                Listed::name);
    }

    String object() {
        return (sequence ? "sequence " : "view ") + name;
    }
}
