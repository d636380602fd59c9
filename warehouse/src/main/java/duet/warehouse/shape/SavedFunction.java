package duet.warehouse.shape;

import duet.model.Sql;
import duet.model.shape.Grant;
import duet.warehouse.Cells;
import duet.warehouse.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * A function that goes with a table because it takes, returns or reads its rows.
 *
 * @param comment as an SQL literal
 */
record SavedFunction(
        String signature,
        String definition,
        String owner,
        boolean customPrivileges,
        List<Grant> grants,
        String comment) {
    private static final String QUERY = """
            select p.oid::regprocedure::text as signature, pg_get_functiondef(p.oid) || %s as definition,
                pg_get_userbyid(p.proowner) as owner, p.proacl is not null as custom_privileges, %s as acl,
                quote_nullable(%s) as comment
            from pg_proc p where p.oid = ?::%%s
            """.formatted(
                    Operators.markOf("concat(p.proargdefaults, row_to_json(p) ->> 'prosqlbody')"),
                    Acl.flatten("p.proacl"),
                    Catalog.commentOn("pg_proc", "p.oid", "0"));

    static SavedFunction read(Session session, long oid) {
        return session.one(QUERY.formatted("oid"), SavedFunction::of, oid);
    }

    void create(Standby standby) {
        Session session = standby.session();
        // Alone, because the driver cannot find the end of a BEGIN ATOMIC body.
        Operators.pathFor(definition).around(definition).forEach(session::execute);
        SavedFunction created = session.one(QUERY.formatted("regprocedure"), SavedFunction::of, signature);
        String object = (definition.startsWith("CREATE OR REPLACE PROCEDURE") ? "PROCEDURE " : "FUNCTION ") + signature;
        List<String> statements = new ArrayList<>(Privileges.revokeAll(object, created.owner(), created.grants()));
        statements.add("ALTER " + object + " OWNER TO " + Sql.identifier(owner));
        statements.addAll(Privileges.grantAll(object, owner, grants));
        if (!customPrivileges) {
            statements.add(standby.patch(
                    "update pg_proc set proacl = null where oid = " + Sql.literal(signature) + "::regprocedure"));
        }
        statements.add("COMMENT ON " + object + " IS " + comment);
        session.execute(String.join(";\n", statements));
    }

    private static SavedFunction of(ResultSet row) throws SQLException {
        return new SavedFunction(
                row.getString("signature"),
                row.getString("definition"),
                row.getString("owner"),
                row.getBoolean("custom_privileges"),
                Acl.grants(null, Cells.texts(row, "acl")),
                row.getString("comment"));
    }
}
