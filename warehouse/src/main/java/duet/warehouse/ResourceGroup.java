package duet.warehouse;

import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Units;
import duet.warehouse.dialect.Capability;
import duet.warehouse.dialect.Phrase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * The Greenplum resource group of Duet's role. Each transaction waits for a place in it, superusers' too, and
 * lock_timeout does not end that wait.
 *
 * @param places how many transactions it runs at once
 * @param sharers the other roles in it that can log in
 */
public record ResourceGroup(String role, String name, int places, List<String> sharers) {
    static final String TIMEOUT = "gp_resource_group_queuing_timeout";

    private static final Duration PATIENCE = Duration.ofSeconds(8);
    static final String LIMIT_WAIT = "set " + TIMEOUT + " = " + PATIENCE.toMillis();
    static final Map<String, String> LIMIT_PROGRAMS_WAIT =
            Map.of("PGOPTIONS", "-c " + TIMEOUT + "=" + PATIENCE.toMillis());

    /** A load, the second session that guards it, and a poll. */
    private static final int FEWEST_PLACES = 3;

    private static final int ADVISED_PLACES = 20;
    private static final String QUERY = """
            select quote_ident(rolname), quote_ident(rsgname), value::int,
                array(select o.rolname::text from pg_authid o where o.rolresgroup = g.oid and o.rolcanlogin and o.oid <> r.oid order by 1) as sharers
            from pg_authid r join pg_resgroup g on g.oid = rolresgroup join pg_resgroupcapability on resgroupid = g.oid
            where rolname = session_user and reslimittype = 1""";

    /** Says whether others can keep Duet waiting, and what to do about it. Throws if Duet would wait for itself. */
    public static String check(Session session) {
        return session.has(Capability.SEGMENTS)
                        && session.one("show gp_resource_manager", row -> row.getString(1))
                                .startsWith("group")
                ? of(session).verdict(session)
                : "resource groups are not in use";
    }

    static ResourceGroup of(Session session) {
        return session.one(
                QUERY,
                row -> new ResourceGroup(
                        row.getString(1), row.getString(2), row.getInt(3), Cells.texts(row, "sharers")));
    }

    String verdict(Session session) {
        String found = role + " is in resource group " + name + " with concurrency " + places;
        if (places < FEWEST_PLACES) {
            throw Problem.REFUSED.error(found + ", so Duet would wait for itself. Run: alter resource group " + name
                    + " set concurrency " + ADVISED_PLACES);
        }
        if (sharers.isEmpty() && !name.equals("admin_group")) {
            return found + ", which no other role uses";
        }
        return found + ". "
                + (sharers.isEmpty() ? "Any superuser's sessions" : "The sessions of " + Units.some(sharers))
                + " can fill it, which stops polls and a failover. Give Duet a role and a group of its own. Run: create resource group duet with (concurrency = "
                + ADVISED_PLACES + ", " + session.sql(Phrase.SMALL_RESOURCE_GROUP) + "); alter role " + role
                + " resource group duet";
    }

    static boolean isFull(String state, String message) {
        return state.equals("57014") && message.contains("resource group waiting timeout");
    }

    static DuetException full(Database database, SQLException error) {
        return Problem.UNAVAILABLE.error(
                database.label() + ": the resource group of role " + database.user() + " has been full for "
                        + PATIENCE.toSeconds()
                        + " s. End some of its sessions, or raise its concurrency. See: duet check",
                error);
    }
}
