package duet.warehouse.change;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import duet.model.TableName;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a small database holds, by the plainest SQL. On a server that Duet has never met, its usual comparison may be wrong too. */
public final class PlainContents {
    private static final String USERS = "nspname !~ '^(pg_|gp_|duet$|duet_dropped|information_schema)'";
    private static final String RELATIONS =
            "select quote_ident(nspname) || '.' || quote_ident(relname), relkind, relispopulated, %s from pg_class c join pg_namespace n on n.oid = relnamespace where relkind in ('r', 'p', 'v', 'm', 'S') and "
                    + USERS;
    private static final String ROWS =
            "select count(*) || ' rows ' || coalesce(md5(string_agg(hash, '' order by hash collate \"C\")), '') from (select md5(row(whole.*)::text) as hash from only %s whole) hashes";

    private PlainContents() {}

    /** For each relation, a digest of its rows or its position. It leaves the session with a search path on which the functions of indexes find each other. */
    public static Map<String, String> of(Session session) {
        session.execute(
                "set search_path = " + String.join(", ", Iterables.concat(List.of("public"), schemas(session))));
        Map<String, String> queries = new TreeMap<>();
        session.forEach(
                relations(session),
                row -> queries.put(
                        row.getString(1),
                        switch (row.getString(2)) {
                            case "S" -> "select last_value || ' ' || is_called from " + row.getString(1);
                            case "m" -> row.getBoolean(3) ? ROWS.formatted(row.getString(1)) : "select 'not populated'";
                            // An external table's rows are elsewhere, and reading them would run its command.
                            default -> row.getBoolean(4) ? ROWS.formatted(row.getString(1)) : "select 'present'";
                        }));
        return ImmutableMap.copyOf(Maps.transformValues(queries, query -> session.one(query, row -> row.getString(1))));
    }

    /** The relations that can be enqueued, but for the sequences that belong to a table. */
    public static List<TableName> roots(Session session) {
        List<TableName> names = session.list(
                relations(session)
                        + " and not (relkind = 'S' and c.oid in (select objid from pg_depend where classid = c.tableoid and refobjsubid > 0))",
                row -> TableName.parse(row.getString(1)));
        return Located.find(session, names).values().stream()
                .map(Located::root)
                .distinct()
                .toList();
    }

    /** Drops all that a scenario has made. */
    public static void wipe(Session session) {
        schemas(session).forEach(schema -> session.execute("drop schema if exists " + schema + " cascade"));
        session.execute("drop table if exists public.before; delete from duet.saved_views");
    }

    private static String relations(Session session) {
        return RELATIONS.formatted(session.sql(Phrase.IS_LOCKABLE));
    }

    private static List<String> schemas(Session session) {
        return session.list(
                "select quote_ident(nspname) from pg_namespace where nspname <> 'public' and " + USERS + " order by 1",
                row -> row.getString(1));
    }
}
