package duet.warehouse.code;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import duet.model.Sql;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.dialect.Capability;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How a query of a user's table is run. Planning it evaluates the table's index expressions, and its owner can add one at any
 * moment. So it runs inside a function that has the rights of whoever could have written that code, and is then rolled back.
 *
 * @param role null for Duet's own, and empty for one without any rights
 * @param path what the functions in its indexes need
 */
public record Reader(@Nullable String role, SearchPath path, Code code) {
    public static final Reader DIRECT = new Reader(null, SearchPath.PINNED, Code.NONE);

    private static final String ROWS = "pg_temp.duet_rows";

    // The view lends the function the right to read, past row security too. The DDL is none of users' event triggers'
    // business.
    private static final String FENCE = """
            savepoint duet_reader;
            do $$ begin if exists (select from pg_event_trigger) then set local session_replication_role = replica; end if; end $$;
            %4$screate temp view duet_rows with (security_barrier) as %1$s;
            grant select on pg_temp.duet_rows to public;
            create function pg_temp.duet_rows() returns setof pg_temp.duet_rows language sql security definer %2$s
                as 'select * from pg_temp.duet_rows';
            %3$s""";
    // For a table that the function's role may not read: nothing that it calls gets a row.
    private static final String GATE = """
            create function pg_temp.duet_gate_open() returns boolean language plpgsql stable as $$
            declare
                callers text;
            begin
                get diagnostics callers = pg_context;
                if pg_catalog.regexp_replace(callers, '[^\\n]', '', 'g') operator(pg_catalog.~) '..' then
                    raise insufficient_privilege;
                end if;
                return true;
            end $$;
            grant execute on function pg_temp.duet_gate_open() to public;
            """;
    private static final String LEAVE = "rollback to duet_reader; release duet_reader";

    /** The functions that its indexes are known to have. */
    public enum Code {
        NONE,
        AS_OWNER,
        /** One of them must not have the table's owner's rights. */
        BELOW_OWNER
    }

    public boolean hasCode() {
        return code != Code.NONE;
    }

    public boolean belowOwner() {
        return code == Code.BELOW_OWNER;
    }

    /** Whether the query is just sent as it is. A load keeps owners out by its lock. */
    public boolean isDirect(Session session) {
        return !hasCode() && (role == null || session.guard().isPresent());
    }

    /** Call it in a transaction. The query's columns need distinct names. */
    public void forEach(Session session, String query, Session.RowConsumer consumer) {
        if (isDirect(session)) {
            session.forEach(query, consumer);
        } else {
            // Greenplum's segments cannot be set to a role that is not committed.
            session.runUsersCode(
                    fence(session, query)
                            + (hasCode() && role != null && !(role.isEmpty() && session.has(Capability.SEGMENTS))
                                    ? "set local role " + Sql.identifier(requireNonNull(owner(session))) + "; "
                                    : "")
                            + "select * from " + ROWS + "(); " + LEAVE,
                    true,
                    consumer);
        }
    }

    public <T> List<T> list(Session session, String query, Session.RowMapper<T> mapper) {
        List<T> values = new ArrayList<>();
        forEach(session, query, row -> values.add(mapper.map(row)));
        return values;
    }

    public <T> T one(Session session, String query, Session.RowMapper<T> mapper) {
        return requireNonNull(Iterables.getOnlyElement(list(session, query, mapper)));
    }

    /** Lends the work a query that streams the same rows. */
    public void stream(Session session, String query, Consumer<String> work) {
        if (isDirect(session)) {
            work.accept(query);
        } else {
            session.runUsersCode(fence(session, query), false, row -> {});
            work.accept("select (one).* from (select " + ROWS + "() as one offset 0) each");
            session.runUsersCode(LEAVE, true, row -> {});
        }
    }

    private @Nullable String owner(Session session) {
        return "".equals(role) ? "duet_nobody_" + session.backendPid() : role;
    }

    private String fence(Session session, String query) {
        String owner = owner(session);
        return FENCE.formatted(
                belowOwner() ? "select * from (" + query + ") gated where pg_temp.duet_gate_open()" : query,
                path.set(),
                ("".equals(role) ? "create role " + owner + ";\n" : "")
                        + (owner == null
                                ? ""
                                : "alter function " + ROWS + "() owner to " + Sql.identifier(owner) + ";\n"),
                belowOwner() ? GATE : "");
    }
}
