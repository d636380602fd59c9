package duet.warehouse.schema;

import com.google.common.base.Strings;
import duet.warehouse.Session;
import duet.warehouse.Unreadable;
import duet.warehouse.shape.Operators;
import java.util.HashMap;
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

    private final Map<String, String> marks;
    private final Map<String, String> languages;

    Amendments(Session site) {
        marks = byName(site, MARKS);
        languages = byName(site, LANGUAGES);
    }

    Definition apply(Definition definition) {
        String name = Strings.nullToEmpty(definition.sqlName());
        String first = definition.statements().get(0);
        if (languages.containsKey(name)) {
            return definition.withFirst(languages.get(name));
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
