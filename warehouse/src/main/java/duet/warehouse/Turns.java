package duet.warehouse;

import duet.model.Problem;
import duet.model.TableName;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/**
 * Lets only one dump, or one load, work on a table at a time, even if two controllers believe that they lead. Any role can
 * take any advisory lock, so Duet waits for none: it takes one that nobody can guess, and then looks for a superuser's other
 * session that has one for the same name.
 */
public final class Turns {
    private static final Random RANDOM = new SecureRandom();

    // It runs after the lock is taken, so of two sessions at least one sees the other.
    private static final String TAKEN = """
            select name from unnest(?::text[]) name where hashtext('duet ' || name)::oid = any (array(
                select classid from pg_locks
                where locktype = 'advisory' and objsubid = 2 and granted and pid <> pg_backend_pid() and pid = any (array(
                    select pid from pg_stat_activity where datname = current_database() and usesysid in (select oid from pg_roles where rolsuper)))))""";

    private Turns() {}

    /** Takes the turn until {@link #release}, or throws. It needs no transaction, and so takes no snapshot. */
    public static void take(Session session, Collection<TableName> tables) {
        refused(session, tables.stream().map(TableName::toString).toList()).ifPresent(name -> {
            throw Problem.BUSY.error(TableName.parse(name), "another job is working on it");
        });
    }

    /** Takes the turn for something that is no table, and says whether it got it. */
    public static boolean tryFor(Session session, String work) {
        return refused(session, List.of(work)).isEmpty();
    }

    private static Optional<String> refused(Session session, List<String> names) {
        session.forEach(
                "select pg_advisory_lock(hashtext('duet ' || name), ?) from unnest(?::text[]) name",
                row -> {},
                RANDOM.nextInt(),
                names);
        Optional<String> refused =
                session.list(TAKEN, row -> row.getString(1), names).stream().findFirst();
        refused.ifPresent(name -> release(session));
        return refused;
    }

    public static void release(Session session) {
        session.execute("select pg_advisory_unlock_all()");
    }
}
