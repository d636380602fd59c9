package duet.warehouse;

import duet.model.Sql;
import duet.model.TableName;
import duet.warehouse.dialect.Phrase;

/** Schemas and tables that exist only for a drill or a rehearsal. */
public final class TrialTables {
    private TrialTables() {}

    public static void createSchema(Session session, String schema) {
        session.execute("create schema " + Sql.identifier(schema));
    }

    public static void dropSchema(Session session, String schema) {
        session.execute("drop schema " + Sql.identifier(schema) + " cascade");
    }

    /** Makes an empty table with one column, n, and returns its OID. */
    public static long createTable(Session session, TableName name) {
        session.execute("create table " + name.sql() + " (n int)" + session.sql(Phrase.DISTRIBUTED, "randomly"));
        return session.one("select ?::regclass::oid", row -> row.getLong(1), name.sql());
    }

    public static long countRows(Session session, TableName table) {
        return session.one("select count(*) from " + table.sql(), row -> row.getLong(1));
    }
}
