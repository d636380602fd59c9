package duet.warehouse;

import duet.warehouse.dialect.Capability;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** How a database sorts and compares text. Two servers can mean different things by one collation's name. */
public final class Collations {
    // The columns differ from release to release.
    private static final String OF_DATABASE = """
            select case j->>'datlocprovider' when 'i' then 'ICU' when 'b' then 'builtin' else 'libc' end,
                coalesce(j->>'datlocale', j->>'daticulocale', datcollate), coalesce(j->>'daticurules', '')
                ${with database_collation_version , coalesce(pg_database_collation_actual_version(d.oid), '')}
            from pg_database d, row_to_json(d) j where datname = current_database()""";

    private static final String IN_USE = """
            select collnamespace::regnamespace || '.' || quote_ident(collname) from pg_collation where collprovider <> 'd' and oid in (
                select attcollation from pg_attribute where attrelid >= 16384
                union select typcollation from pg_type where oid >= 16384
                union select refobjid from pg_depend where refclassid = 'pg_collation'::regclass and objid >= 16384)""";

    // A schema sync brings the users' own, but nothing brings the server's.
    private static final String VERSIONS = """
            select name, coalesce(pg_collation_actual_version(l.oid), case when l.oid is null then 'missing' end)
            from unnest(?::text[]) name left join pg_collation l on name = collnamespace::regnamespace || '.' || quote_ident(collname)
                and collencoding in (-1, pg_char_to_encoding(getdatabaseencoding()))
            where l.oid is not null or name like 'pg\\_catalog.%'""";

    private Collations() {}

    /** The names of those that columns, types and expressions ask for. */
    public static List<String> inUse(Session session) {
        return session.has(Capability.COLLATION_VERSIONS) ? session.list(IN_USE, row -> row.getString(1)) : List.of();
    }

    /** The database's own and the named ones, as far as the server can tell. Versions are those of the host's libraries. */
    public static Map<String, String> describe(Session session, Collection<String> names) {
        Map<String, String> facts = new TreeMap<>();
        if (!session.has(Capability.COLLATION_VERSIONS)) {
            return facts;
        }
        session.forEach(session.server().dialect().render(OF_DATABASE), row -> {
            facts.put("the database's locale provider", row.getString(1));
            facts.put("the database's locale", row.getString(2));
            facts.put("the database's set of ICU rules", row.getString(3));
            if (session.has(Capability.DATABASE_COLLATION_VERSION)) {
                facts.put("the version of the database's collation", row.getString(4));
            }
        });
        session.forEach(
                VERSIONS,
                row -> {
                    if (row.getString(2) != null) {
                        facts.put("the version of collation " + row.getString(1), row.getString(2));
                    }
                },
                names);
        return facts;
    }
}
