package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import duet.model.shape.Column;
import duet.warehouse.Cells;
import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;

/** Reads pg_attribute: columns, with their settings, comments and grants. */
final class ColumnRows {
    private static final String QUERY = """
            select a.attrelid, a.attname, a.attnotnull, not a.attislocal as inherited,
                format_type(a.atttypid, a.atttypmod) || case when a.attcollation <> t.typcollation then (
                    select ' COLLATE ' || (select quote_ident(nspname) from pg_namespace where oid = l.collnamespace)
                        || '.' || quote_ident(l.collname)
                    from pg_collation l where l.oid = a.attcollation)
                    else '' end as type,
                case when a.atthasdef then (select %s || pg_get_expr(adbin, adrelid) from pg_attrdef
                                            where adrelid = a.attrelid and adnum = a.attnum) end as expression,
                coalesce('OPTIONS (' || %s || ')', %s) as options,
                %s as acl,
                array['COLUMN_COMMENT', %s,
                      'COLUMN_STATISTICS', nullif(a.attstattarget, -1)::text,
                      'COLUMN_OPTIONS', %s,
                      'COLUMN_COMPRESSION', %s,
                      'COLUMN_STORAGE', %s,
                      'COLUMN_SECURITY_LABELS', %s] as features,
                %s
            from pg_attribute a, lateral (select typcollation, typstorage from pg_type where oid = a.atttypid offset 0) t
            where a.attrelid = any (?::oid[]) and a.attnum > 0 and not a.attisdropped
            order by a.attrelid, a.attnum
            """;
    // PostgreSQL 15.20 keeps a number of its own there, which differs between sites and which pg_dump leaves out.
    private static final String USER_OPTIONS = "array(select o from unnest(a.attoptions) o where o !~ '^pg_attver=')";

    /** The leaves of a table have much the same columns. */
    private static final Interner<Column> SHARED = Interners.newWeakInterner();

    private ColumnRows() {}

    static void read(Session session, Map<Long, Draft> drafts) {
        String query = QUERY.formatted(
                Operators.markOf("adbin"),
                Catalog.optionList("a.attfdwoptions", " "),
                session.sql(Phrase.COLUMN_ENCODING, Catalog.optionList("e.attoptions", " = ")),
                Acl.flatten("a.attacl"),
                Catalog.commentOn("pg_class", "a.attrelid", "a.attnum"),
                Catalog.optionList(USER_OPTIONS, " = "),
                session.sql(Phrase.COLUMN_COMPRESSION),
                storageWord("nullif(a.attstorage, t.typstorage)"),
                Catalog.labelsOn("a.attrelid", "a.attnum"),
                session.sql(Phrase.COLUMN_GENERATION));
        session.forEach(
                query,
                row -> add(requireNonNull(drafts.get(row.getLong("attrelid"))), row),
                Catalog.oids(drafts.keySet()));
    }

    /** SQL for the word that SET STORAGE uses for a catalog's letter. */
    static String storageWord(String letter) {
        return "case " + letter
                + " when 'p' then 'PLAIN' when 'e' then 'EXTERNAL' when 'm' then 'MAIN' when 'x' then 'EXTENDED' end";
    }

    private static void add(Draft draft, ResultSet row) throws SQLException {
        if (draft.kind.isSequence()) {
            return;
        }
        String name = row.getString("attname");
        String expression = row.getString("expression");
        String computed = row.getString("computed");
        draft.columns.add(SHARED.intern(new Column(
                name,
                row.getString("type"),
                row.getBoolean("attnotnull"),
                computed == null ? expression : null,
                computed == null ? row.getString("identity") : "GENERATED ALWAYS AS (" + expression + ") " + computed,
                computed != null,
                row.getString("options"),
                row.getBoolean("inherited") && !draft.isPartition())));
        draft.grants.addAll(Acl.grants(name, Cells.texts(row, "acl")));
        draft.addFeatures(name, Cells.texts(row, "features"), false, null);
    }
}
