package duet.warehouse.code;

import com.google.common.base.Joiner;
import duet.model.Sql;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A role with no more rights than any of several. One role's function in another's table must lend its author's rights to
 * nobody who chooses its arguments, nor take the table's owner's.
 *
 * @param begin the statements that make it, if none of those roles will do
 * @param end those that remove it again
 */
record CommonRole(String name, List<String> begin, List<String> end) {
    private static final String LEAST = """
            select role from unnest(?::text[]) with ordinality candidates (role, place)
            where true = all (select pg_has_role(author::name, role::name, 'usage') from unnest(?::text[]) author) order by place limit 1""";
    private static final String SHARE = """
            declare
                one record;
                made name := %s;
                roles name[] := array[%s]::name[];
                objects oid[] := '{%s}';
            begin
                for one in select rolname from pg_roles r where rolname <> 'pg_database_owner'
                        and true = all (select pg_has_role(party, r.oid, 'usage') from unnest(roles) party) loop
                    execute format('grant %%I to %%I', one.rolname, made);
                end loop;
                for one in select 'usage on schema ' || quote_ident(nspname) as what from pg_namespace n
                        where (nspname = any (array[%s]::name[]) or n.oid in (select relnamespace from pg_class where oid = any (objects)
                                union all select pronamespace from pg_proc where oid = any (objects) union all select typnamespace from pg_type where oid = any (objects)))
                          and not has_schema_privilege(made, n.oid, 'usage') and true = all (select has_schema_privilege(party, n.oid, 'usage') from unnest(roles) party)
                    union all select concat('execute on function ', p.oid::regprocedure) from pg_proc p where p.oid = any (objects)
                          and not has_function_privilege(made, p.oid, 'execute') and true = all (select has_function_privilege(party, p.oid, 'execute') from unnest(roles) party)
                    union all select concat('select on ', c.oid::regclass) from pg_class c where c.oid = any (objects) and relkind in ('r', 'p', 'v', 'm')
                          and not has_table_privilege(made, c.oid, 'select') and true = all (select has_table_privilege(party, c.oid, 'select') from unnest(roles) party) loop
                    execute format('grant %%s to %%I', one.what, made);
                end loop;
            end""";

    /** One that is made gets what all of them may do with these objects and in the schemas of this path. */
    static CommonRole of(Session session, Set<String> roles, Collection<Long> objects, SearchPath path) {
        Optional<String> least = roles.size() == 1 ? roles.stream().findAny() : least(session, roles, roles);
        String made = "duet_common_" + session.backendPid();
        return least.map(role -> new CommonRole(role, List.of(), List.of()))
                .orElseGet(() -> new CommonRole(
                        made,
                        List.of(
                                "create role " + made,
                                "do "
                                        + Sql.literal(SHARE.formatted(
                                                Sql.literal(made),
                                                Sql.literals(roles),
                                                Joiner.on(',').join(objects),
                                                Sql.literals(path.schemas())))),
                        List.of("drop owned by " + made, "drop role " + made)));
    }

    /** The first of the candidates whose rights all these roles have. */
    static Optional<String> least(Session session, Collection<String> candidates, Collection<String> roles) {
        return session.list(LEAST, row -> row.getString(1), candidates, roles).stream()
                .findFirst();
    }
}
