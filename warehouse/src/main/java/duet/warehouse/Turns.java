package duet.warehouse;

import duet.model.Problem;
import duet.model.TableName;
import duet.warehouse.dialect.Phrase;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Lets only one dump, or one load, work on a table at a time, even if two controllers believe that they lead. Any role can
 * take any advisory lock, so Duet waits for none: it takes one that nobody can guess, and then looks for a superuser's other
 * session that has one for the same name.
 */
public final class Turns {
    private static final Random RANDOM = new SecureRandom();

    // It runs after the lock is taken, so of two sessions at least one sees the other.
    private static final String TAKEN = """
            select name, pid from unnest(?::text[]) name join pg_locks l on classid = hashtext('duet ' || name)::oid
            where locktype = 'advisory' and objsubid = 2 and granted and %s and pid <> pg_backend_pid() and pid = any (array(
                select pid from pg_stat_activity where datname = current_database() and usesysid in (select oid from pg_roles where rolsuper)))""";

    /** What each session that this process has in use has taken. Any other lock of theirs was taken by users' code. */
    private static final Map<List<Object>, Set<String>> OWN = new ConcurrentHashMap<>();

    private Turns() {}

    /** Takes the turn until {@link #release}, or throws. It needs no transaction, and so takes no snapshot. */
    public static void take(Session session, Collection<TableName> tables) {
        ask(session, tables, "pg_advisory_lock").run();
    }

    /** Asks, along with the next statement, for the turn until the transaction ends. The result throws if it was refused. */
    public static Runnable askForTransaction(Session session, Collection<TableName> tables) {
        return ask(session, tables, "pg_advisory_xact_lock");
    }

    private static Runnable ask(Session session, Collection<TableName> tables, String function) {
        Supplier<Optional<String>> refused =
                refused(session, tables.stream().map(TableName::toString).toList(), function);
        return () -> refused.get().ifPresent(name -> {
            throw Problem.BUSY.error(TableName.parse(name), "another job is working on it");
        });
    }

    /** Takes the turn for something that is no table, and says whether it got it. */
    public static boolean tryFor(Session session, String work) {
        return refused(session, List.of(work), "pg_advisory_lock").get().isEmpty();
    }

    private static Supplier<Optional<String>> refused(Session session, List<String> names, String function) {
        own(session, session.backendPid()).ifPresent(taken -> taken.addAll(names));
        session.forEachLater(
                "select " + function + "(hashtext('duet ' || name), ?) from unnest(?::text[]) name",
                row -> {},
                RANDOM.nextInt(),
                names);
        Supplier<List<Map.Entry<String, Long>>> others = session.later(
                TAKEN.formatted(session.sql(Phrase.IS_COORDINATORS_LOCK)),
                row -> Map.entry(row.getString(1), row.getLong(2)),
                names);
        return () -> {
            Optional<String> refused = others.get().stream()
                    .filter(lock -> own(session, lock.getValue())
                            .map(taken -> taken.contains(lock.getKey()))
                            .orElse(true))
                    .map(Map.Entry::getKey)
                    .findFirst();
            refused.ifPresent(name -> release(session));
            return refused;
        };
    }

    public static void release(Session session) {
        session.execute("select pg_advisory_unlock_all()");
        own(session, session.backendPid()).ifPresent(Set::clear);
    }

    /** Runs a pooled session's work, and leaves it no lock that users' code has taken. */
    static <T> T during(Session session, Function<Session, T> work) {
        List<Object> key = List.of(session.label(), session.backendPid());
        OWN.put(key, ConcurrentHashMap.newKeySet());
        try {
            T result = work.apply(session);
            if (session.hasRunUsersCode()) {
                release(session);
            }
            return result;
        } finally {
            OWN.remove(key);
        }
    }

    private static Optional<Set<String>> own(Session session, long pid) {
        return Optional.ofNullable(OWN.get(List.of(session.label(), pid)));
    }
}
