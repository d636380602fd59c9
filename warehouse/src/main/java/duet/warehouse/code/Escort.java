package duet.warehouse.code;

import static java.util.Objects.requireNonNull;

import duet.model.Sql;
import duet.warehouse.Cells;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.shape.Operators;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Takes a function's place for one statement. It calls a copy of the function with a given role's rights, and then rolls back
 * all but the result, so no setting, temporary object, cursor or deferred trigger is left for Duet's session to trip over.
 *
 * @param begin the statements that put it in place
 * @param end those that bring the function back, unless the statement has replaced or dropped it
 */
record Escort(String begin, String end) {
    private static final String MARK = "-- an escort of Duet's";

    private static final String QUERY = """
            select p.oid, pg_get_functiondef(p.oid) || %s as definition, format('%%I.%%I', nspname, proname) as name, quote_ident(proname) as bare,
                pg_get_function_arguments(p.oid) as arguments, pg_get_function_identity_arguments(p.oid) as identity,
                pg_get_function_result(p.oid) as result, proretset, prosecdef, pg_get_userbyid(proowner) as author,
                coalesce(proargmodes::text[], array_fill('i'::text, array[pronargs::int])) as modes,
                case provolatile when 'i' then 'immutable' when 's' then 'stable' else 'volatile' end
                    || case when proisstrict then ' strict' else '' end  as traits
            from pg_proc p join pg_namespace n on n.oid = pronamespace
            where p.oid = any (?::oid[]) and pg_get_function_result(p.oid) is not null
              and not (prosecdef and (select rolsuper from pg_roles r where r.oid = proowner)) order by p.oid""";
    private static final String PARSED = "concat(p.proargdefaults, row_to_json(p) ->> 'prosqlbody')";

    // The server's is_superuser speaks of the session. A function that asks is told about its own rights.
    private static final String SETTINGS = """
            create function %1$s.current_setting(text) returns text language sql stable strict
                as $$ select case lower($1) when 'is_superuser' then 'off' else pg_catalog.current_setting($1) end $$;
            grant execute on function %1$s.current_setting(text) to public""";

    private static final String BODY = """
            %s
            declare
                duet_result pg_catalog.record;
            begin
                begin
                    perform pg_catalog.set_config('search_path', %s, true);
                    %s;
                    raise sqlstate 'DUET0';
                exception when sqlstate 'DUET0' then null;
                end;
                return %s;
            end""";

    static List<Escort> of(Session session, Map<Long, String> roles, SearchPath path) {
        return session.list(
                QUERY.formatted(Operators.markOf(PARSED)),
                row -> of(
                        session,
                        row,
                        path,
                        row.getBoolean("prosecdef")
                                ? row.getString("author")
                                : requireNonNull(roles.get(row.getLong("oid")))),
                roles.keySet());
    }

    private static Escort of(Session session, ResultSet row, SearchPath path, String role) throws SQLException {
        String name = row.getString("name");
        String schema = "duet_escort_" + session.backendPid() + "_" + row.getLong("oid");
        String copy = schema + "." + row.getString("bare");
        String definition = row.getString("definition");
        String create = "CREATE OR REPLACE FUNCTION ";
        String copySignature = copy + "(" + row.getString("identity") + ")";
        return new Escort(
                String.join(
                        ";\n",
                        "create schema " + schema,
                        SETTINGS.formatted(schema),
                        Operators.resolving(create + copy + definition.substring(create.length() + name.length())),
                        "alter function " + copySignature + " security definer",
                        "alter function " + copySignature + " owner to " + Sql.identifier(role),
                        "grant usage on schema " + schema + " to public",
                        "grant execute on function " + copySignature + " to public",
                        create + name + "(" + row.getString("arguments") + ") returns " + row.getString("result")
                                + " language plpgsql security definer " + row.getString("traits") + " as "
                                + Sql.literal(body(
                                        Sql.literal(schema + ", " + path.value()),
                                        copy,
                                        Cells.texts(row, "modes"),
                                        row.getBoolean("proretset")))),
                "do "
                        + Sql.literal("begin if (select strpos(prosrc, " + Sql.literal(MARK)
                                + ") = 1 from pg_proc where oid = " + row.getLong("oid") + ") then execute "
                                + Sql.literal(Operators.resolving(definition)) + "; end if; end")
                        + "; drop schema if exists " + schema + " cascade");
    }

    private static String body(String path, String copy, List<String> modes, boolean returnsSet) {
        List<String> inputs = new ArrayList<>();
        List<String> outputs = new ArrayList<>();
        for (int i = 0; i < modes.size(); i++) {
            if ("ibv".contains(modes.get(i))) {
                inputs.add((modes.get(i).equals("v") ? "variadic $" : "$") + (i + 1));
            }
            if ("obt".contains(modes.get(i))) {
                outputs.add("$" + (i + 1));
            }
        }
        String call = copy + "(" + String.join(", ", inputs) + ")";
        if (returnsSet) {
            return BODY.formatted(MARK, path, "return query select * from " + call, "");
        }
        return switch (outputs.size()) {
            case 0 -> BODY.formatted(MARK, path, "select " + call + " as value into duet_result", "duet_result.value");
            case 1 -> BODY.formatted(MARK, path, outputs.get(0) + " := " + call, "");
            default -> BODY.formatted(MARK, path, "select * into " + String.join(", ", outputs) + " from " + call, "");
        };
    }
}
