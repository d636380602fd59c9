package duet.warehouse.change;

import com.google.common.collect.Maps;
import duet.model.Problem;
import duet.model.TableName;
import duet.warehouse.Session;
import duet.warehouse.Unreadable;
import duet.warehouse.UserTables;
import duet.warehouse.dialect.Phrase;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Cheap signs that tables have changed: the server's counts of written rows, their files' names and their catalog rows. They come
 * late and can be lost, so they never prove a table unchanged. Reading them takes no lock on any table.
 */
public final class Counters {
    private static final String OF_USERS =
            "c.oid >= 16384 and c.relpersistence <> 't' and c.relnamespace <> (select oid from pg_namespace where nspname = 'duet')";
    private static final String WRITES = """
            hashint8(c.oid::bigint * 1000003 + hashint8((c.relfilenode::bigint << 24)
              + pg_stat_get_tuples_inserted(c.oid) + pg_stat_get_tuples_updated(c.oid) + pg_stat_get_tuples_deleted(c.oid)))""";
    private static final String STORED =
            " from %s c where c.relkind in ('r', 'm') and c.oid >= 16384 and c.relpersistence <> 't' and c.relnamespace <> %d";
    private static final String DEFINITION = "hashint8(c.oid::bigint * 1000003 + duet.xid_number(c.%s))";
    private static final String ROOTS = """
            select nspname, r.relname, c.oid, %s
            from (select oid, xmin as written, case when %s then %s else oid end as root from pg_class c where relkind in ('r', 'p', 'm', 'f') and %s) c
            join pg_class r on r.oid = root join pg_namespace n on n.oid = r.relnamespace""";

    private final DefinitionStamps definitions = new DefinitionStamps();
    private long digest;
    private @Nullable Map<TableName, Long> stamps;

    /** A number for each of {@link UserTables}. While none has changed, this costs three sums. */
    public Map<TableName, Long> read(Session session) {
        long own = session.list("select oid from pg_namespace where nspname = 'duet'", row -> row.getLong(1)).stream()
                .findAny()
                .orElseThrow(() -> Problem.USAGE.error(session.label()
                        + " has lost its schema duet, as when its database is made anew. Run: duet init"));
        String stored = STORED.formatted(session.sql(Phrase.ON_STORAGE_NODES, "pg_class"), own);
        long now = session.one("select sum(" + WRITES + ")" + stored, row -> row.getLong(1))
                + session.one(
                        "select sum(" + DEFINITION.formatted("xmin") + ") from pg_class c where " + OF_USERS,
                        row -> row.getLong(1));
        Map<TableName, Long> known = stamps;
        if (definitions.refresh(session) || known == null || now != digest) {
            stamps = null;
            known = readEach(session, stored);
            stamps = known;
            digest = now;
        }
        return known;
    }

    /** The tables that an open transaction has written to, which no counter shows before its end. */
    public static Set<TableName> beingWritten(Session session) {
        return Set.copyOf(Unreadable.list(
                session,
                """
                select nspname, relname from pg_class r join pg_namespace n on n.oid = relnamespace where r.oid = any (array(
                  select %s from pg_class c where c.oid = any (array(
                    select relation from pg_locks where mode in ('RowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock')
                      and database = (select oid from pg_database where datname = current_database())))))""".formatted(session.sql(Phrase.ROOT_OF, "c.oid")),
                2,
                row -> new TableName(row.getString(1), row.getString(2))));
    }

    private Map<TableName, Long> readEach(Session session, String stored) {
        Map<TableName, Long> stamps = new HashMap<>(Maps.asMap(UserTables.list(session), table -> 0L));
        Map<Long, Long> writes = new HashMap<>();
        session.forEach(
                "select c.oid, sum(" + WRITES + ")" + stored + " group by 1",
                row -> writes.put(row.getLong(1), row.getLong(2)));
        Unreadable.list(
                        session,
                        ROOTS.formatted(
                                DEFINITION.formatted("written"),
                                session.sql(Phrase.IS_PARTITION),
                                session.sql(Phrase.ROOT_OF, "c.oid"),
                                OF_USERS),
                        4,
                        row -> Map.entry(
                                new TableName(row.getString(1), row.getString(2)),
                                row.getLong(4)
                                        + definitions.of(row.getLong(3))
                                        + writes.getOrDefault(row.getLong(3), 0L)))
                .forEach(part -> stamps.computeIfPresent(part.getKey(), (table, sum) -> sum + part.getValue()));
        return stamps;
    }
}
