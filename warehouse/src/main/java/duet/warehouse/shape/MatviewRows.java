package duet.warehouse.shape;

import duet.model.TableName;
import duet.model.shape.Relation;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.dialect.Capability;
import duet.warehouse.dialect.Phrase;
import java.util.List;
import java.util.function.Consumer;

/** Puts given rows into a materialized view, which would otherwise take only what its query computes. */
final class MatviewRows {
    private static final TableName STAGING = new TableName("pg_temp", "duet_matview_rows");

    private MatviewRows() {}

    /** Lets the caller fill a table laid out like the view, and moves the rows over. */
    static void load(Standby standby, Relation view, Consumer<TableName> fillTable) {
        CreateSql sql = new CreateSql(standby);
        Script script = new Script();
        script.add(
                view.name(),
                "CREATE TEMP TABLE " + STAGING.sql() + " (LIKE " + view.name().sql() + ")" + sql.distribution(view));
        script.addAll(view.name(), sql.narrow(view, STAGING));
        script.run(standby);
        fillTable.accept(STAGING);
        moveInto(standby, view.name(), STAGING);
    }

    /**
     * For the length of one REFRESH the view's stored query is one that reads the table. No other transaction ever
     * sees that. Segments do not look at the query, so only the coordinator's catalog changes.
     */
    static void moveInto(Standby standby, TableName view, TableName table) {
        Session session = standby.session();
        String swap = session.sql(Phrase.ALLOW_CATALOG_WRITES, "on")
                + "update pg_rewrite w set ev_action = o.ev_action from pg_rewrite o"
                + " where w.ev_class = any (%1$s) and o.ev_class = any (%1$s) and o.ev_class <> w.ev_class; "
                        .formatted("array[" + Catalog.oidOf(view) + ", 'pg_temp.duet_matview_query'::regclass]::oid[]")
                + CreateSql.touch(view) + "; " + session.sql(Phrase.ALLOW_CATALOG_WRITES, "off");
        session.execute("CREATE TEMP VIEW duet_matview_query AS SELECT * FROM " + table.sql() + "; "
                // REFRESH runs as the view's owner.
                + "GRANT SELECT ON " + table.sql() + " TO PUBLIC; "
                + swap
                + SearchPath.of(session, List.of(view))
                        .getOrDefault(view, SearchPath.PINNED)
                        .apply("REFRESH MATERIALIZED VIEW " + view.sql())
                + "; " + swap
                + "DROP VIEW pg_temp.duet_matview_query; DROP TABLE " + table.sql());
        if (session.has(Capability.SEGMENTS)) {
            long oid = session.one("select " + Catalog.oidOf(view) + "::oid", row -> row.getLong(1));
            session.execute(session.sql(Phrase.EXPIRE_VIEW, oid));
        }
    }
}
