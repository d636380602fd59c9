package duet.warehouse.schema;

import com.google.common.base.Strings;
import duet.model.Sql;
import duet.warehouse.Session;
import duet.warehouse.Unreadable;
import duet.warehouse.dialect.Capability;
import duet.warehouse.shape.Operators;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Adds to pg_dump's definitions what it leaves out. */
final class Amendments {
    private static final String MARKS = """
            select * from (
                select case when row_to_json(p) ->> 'prokind' = 'p' then 'PROCEDURE ' else 'FUNCTION ' end || quote_ident(nspname) || '.'
                    || quote_ident(proname) || '(' || pg_get_function_identity_arguments(p.oid) || ')', %s as mark
                from pg_proc p join pg_namespace n on n.oid = pronamespace where p.oid >= 16384
                union all
                select 'DOMAIN ' || t.oid::regtype, %s from pg_type t where typtype = 'd' and t.oid >= 16384) marks
            where mark <> ''""".formatted(
                    Operators.markOf("concat(p.proargdefaults, row_to_json(p) ->> 'prosqlbody')"),
                    Operators.markOf(
                            "select concat(t.typdefaultbin, string_agg(conbin::text, '')) from pg_constraint where contypid = t.oid"));
    // pg_dump names the handler only if it dumps that too.
    private static final String LANGUAGES = """
            select 'PROCEDURAL LANGUAGE ' || quote_ident(lanname),
                concat('CREATE OR REPLACE ', case when lanpltrusted then 'TRUSTED ' end, 'PROCEDURAL LANGUAGE ', quote_ident(lanname),
                       ' HANDLER ', lanplcallfoid::regproc, ' INLINE ' || nullif(laninline, 0)::regproc, ' VALIDATOR ' || nullif(lanvalidator, 0)::regproc)
            from pg_language where lanispl""";

    // pg_dump leaves it to the search path to find a protocol's functions.
    private static final String PROTOCOLS = """
            select 'PROTOCOL ' || quote_ident(ptcname),
                concat('CREATE ', case when ptctrusted then 'TRUSTED ' end, 'PROTOCOL ', quote_ident(ptcname), ' (', (
                    select string_agg(format('%s = %I.%I', task, nspname, proname), ', ' order by task)
                    from unnest(array['readfunc', 'writefunc', 'validatorfunc'], array[ptcreadfn, ptcwritefn, ptcvalidatorfn]) f (task, id)
                    join pg_proc p on p.oid = id join pg_namespace n on n.oid = pronamespace), ')')
            from pg_extprotocol""";
    private static final String IN_THE_CATALOG = """
            select format('pg_catalog.%I(%s)', proname, pg_get_function_identity_arguments(p.oid)), proname, pg_get_functiondef(p.oid), pg_get_userbyid(proowner)
            from pg_proc p where p.oid >= 16384 and pronamespace = 11 and prosrc <> 'aggregate_dummy' and pg_get_function_result(p.oid) is not null
              and not exists (select from pg_depend where classid = 'pg_proc'::regclass and objid = p.oid and deptype = 'e')
            order by p.oid""";

    private final Map<String, String> marks;
    private final Map<String, String> rewritten;

    Amendments(Session site) {
        marks = byName(site, MARKS);
        rewritten = byName(site, LANGUAGES + (site.has(Capability.SEGMENTS) ? " union all " + PROTOCOLS : ""));
    }

    /** pg_dump passes over the functions that users have put into pg_catalog, as old implicit casts' usually are. */
    static List<Definition> inTheCatalog(Session site) {
        return Attempts.read(() -> Unreadable.list(
                site,
                IN_THE_CATALOG,
                4,
                row -> new Definition(
                        "function " + row.getString(1),
                        "FUNCTION",
                        row.getString(2),
                        "FUNCTION " + row.getString(1),
                        List.of(row.getString(3).strip().replaceFirst("CREATE OR REPLACE", "CREATE")),
                        List.of("ALTER FUNCTION " + row.getString(1) + " OWNER TO "
                                + Sql.identifier(row.getString(4))))));
    }

    Definition apply(Definition definition) {
        String name = Strings.nullToEmpty(definition.sqlName());
        String first = definition.statements().get(0);
        if (rewritten.containsKey(name)) {
            return definition.withFirst(rewritten.get(name));
        }
        return marks.containsKey(name) ? definition.withFirst(first + " " + marks.get(name)) : definition;
    }

    private static Map<String, String> byName(Session site, String query) {
        Map<String, String> values = new HashMap<>();
        Attempts.read(() -> Unreadable.list(site, query, 2, row -> Map.entry(row.getString(1), row.getString(2))))
                .forEach(entry -> values.put(entry.getKey(), entry.getValue()));
        return values;
    }
}
