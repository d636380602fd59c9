package duet.warehouse.load;

import static java.util.stream.Collectors.joining;

import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableName;
import duet.warehouse.Session;
import duet.warehouse.SqlErrors;
import duet.warehouse.dialect.Capability;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Tests the foreign keys from and to tables that a restore has replaced. */
public final class ForeignKeys {
    private static final String VIOLATION = "23503";
    // A partitioned table's key is tested through its leaves' keys, and a hidden twin through the key that it belongs
    // to.
    private static final String QUERY = """
            select k.oid, conname, conrelid::regclass::text, own::text, other::text, own = any (restored) and other = any (restored)
            from pg_constraint k, (select ?::text[]::regclass[]) r (restored),
                coalesce(pg_partition_root(conrelid), conrelid) own, coalesce(pg_partition_root(confrelid), confrelid) other
            where contype = 'f' and convalidated and (own = any (restored) or other = any (restored))
              and (select relkind from pg_class where oid = conrelid) = 'r'
              and conrelid is distinct from (select conrelid from pg_constraint where oid = k.conparentid)
            order by 4, 2""";
    private static final String FAMILY = """
            with recursive family (id) as (select %d::oid union select conparentid from pg_constraint k, family where k.oid = id)
            update pg_constraint set convalidated = false where oid in (select id from family)""";

    private record Key(long oid, String name, String holder, TableName table, TableName target, boolean bothRestored) {
        @Override
        public String toString() {
            return "foreign key " + Sql.identifier(name) + " of " + table;
        }
    }

    private ForeignKeys() {}

    /**
     * Refuses if the rows of a table that stays would no longer match. Tables that are restored together have nothing better
     * to go back to, so a key between them is left NOT VALID, and the returned notes say so.
     */
    public static List<String> check(Session session, Set<TableName> restored) {
        if (!session.has(Capability.ENFORCED_FOREIGN_KEYS)) {
            return List.of();
        }
        List<Key> broken = session
                .list(
                        QUERY,
                        row -> new Key(
                                row.getLong(1),
                                row.getString(2),
                                row.getString(3),
                                TableName.parse(row.getString(4)),
                                TableName.parse(row.getString(5)),
                                row.getBoolean(6)),
                        restored.stream().map(TableName::sql).toList())
                .stream()
                .filter(key -> !holds(session, key))
                .toList();
        List<Key> outward = broken.stream().filter(key -> !key.bothRestored()).toList();
        if (!outward.isEmpty()) {
            throw Problem.REFUSED.error("nothing was changed, since rows would be left without their match under "
                    + outward.stream().map(Key::toString).distinct().collect(joining(", "))
                    + ". Restore these tables together: "
                    + Stream.concat(
                                    restored.stream(),
                                    outward.stream().flatMap(key -> Stream.of(key.table(), key.target())))
                            .distinct()
                            .sorted()
                            .map(TableName::toString)
                            .collect(joining(" ")));
        }
        broken.forEach(key -> session.execute(FAMILY.formatted(key.oid())));
        return broken.stream()
                .map(key -> key + " is now NOT VALID: the archived rows of " + key.table() + " and " + key.target()
                        + " do not match")
                .distinct()
                .toList();
    }

    private static boolean holds(Session session, Key key) {
        Optional<DuetException> failure = session.attempt(
                () -> session.execute("update pg_constraint set convalidated = false where oid = " + key.oid()
                        + "; alter table " + key.holder() + " validate constraint " + Sql.identifier(key.name())
                        // The query behind it reads this table too, whose functions must be confined.
                        + "; lock " + key.target().sql() + " in row share mode"));
        if (failure.isPresent() && !SqlErrors.stateOf(failure.get()).equals(VIOLATION)) {
            throw failure.get();
        }
        return failure.isEmpty();
    }
}
