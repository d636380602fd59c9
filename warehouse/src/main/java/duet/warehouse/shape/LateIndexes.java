package duet.warehouse.shape;

import com.google.common.base.Joiner;
import com.google.common.collect.Lists;
import duet.model.TableName;
import duet.warehouse.Session;
import duet.warehouse.load.LoadSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Building an index is several times as fast as keeping it up row by row. So the indexes of a table that was just truncated are
 * marked as not ready while it is loaded, and then rebuilt. Nobody else sees that, and all that depends on them stays.
 */
final class LateIndexes {
    // A bitmap index gains nothing, and its rebuild makes new relations.
    private static final String QUERY = """
            select indexrelid, indexrelid::regclass::text from pg_index join pg_class c on c.oid = indexrelid
            where indrelid = any (?::text[]::regclass[]::oid[]) and indisready and indisvalid
              and (select amname from pg_am where oid = relam) <> 'bitmap'
            order by 1""";

    private LateIndexes() {}

    static void buildAfter(Standby standby, List<TableName> tables, Runnable load) {
        Session session = standby.session();
        Map<Long, String> indexes = new LinkedHashMap<>();
        if (!tables.isEmpty()) {
            session.forEach(
                    QUERY,
                    row -> indexes.put(row.getLong(1), row.getString(2)),
                    Lists.transform(tables, TableName::sql));
        }
        if (indexes.isEmpty()) {
            load.run();
            return;
        }
        LoadSettings.waitingForCatalogs(session, () -> markReady(standby, indexes.keySet(), false));
        load.run();
        LoadSettings.waitingForCatalogs(session, () -> {
            markReady(standby, indexes.keySet(), true);
            indexes.values().forEach(index -> session.execute("reindex index " + index));
        });
    }

    private static void markReady(Standby standby, Set<Long> indexes, boolean ready) {
        standby.session()
                .execute(standby.patchSegments("update pg_index set indisready = " + ready
                        + " where indexrelid = any ('{" + Joiner.on(',').join(indexes) + "}'::oid[])"));
    }
}
