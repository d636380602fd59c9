package duet.state;

import com.google.common.collect.Collections2;
import com.google.common.collect.Lists;
import duet.model.Json;
import duet.model.TableName;
import duet.warehouse.Cells;
import duet.warehouse.site.Outstanding;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/** The tables that have changed on the primary, or may have, since a destination last got them. */
public final class Risks {
    private static final int AT_ONCE = 5000;

    /** Of the row w of watched: the snapshot of its newest version, wherever that has got to. */
    static final String NEWEST = """
            coalesce((select max(snapshot_at) from version where folder = any (array(
              select folder from delivered where table_name = w.table_name
              union all select folder from task where tables @> array[w.table_name]))), '-infinity')""";

    /** Of the same row: no dump of it is waiting or running. */
    static final String NO_DUMP = """
            not exists (select from task where tables @> array[w.table_name] and stage = 'BACKUP' and state <> 'FAILED' and problem is distinct from 'HELD')""";

    private final StateDatabase state;

    /** A table as a look has found it. */
    public record Seen(TableName table, List<String> destinations, Duration lagTarget, long stamp, boolean moved) {}

    /**
     * A change that no version has, and that Duet has not asked for a copy of.
     *
     * @param isCertain whether the table's fingerprint has been compared
     * @param isNew whether it was never copied
     * @param isEtls whether ETL or an operator made one of its last three requests
     */
    public record Uncopied(TableName table, Instant since, boolean isCertain, boolean isNew, boolean isEtls) {}

    public Risks(StateDatabase state) {
        this.state = state;
    }

    /** Forgets what was seen on an earlier primary. */
    public void beginEpoch(long epoch) {
        state.write(db -> {
            if (!Objects.equals(Readings.all(db).get(Readings.WATCHED_EPOCH), epoch)) {
                db.execute("delete from watched");
                db.execute(
                        "delete from reading where name = any (array[?, ?])",
                        Readings.WATCHED_EPOCH,
                        Readings.LOOKED_AT);
                Readings.add(db, Readings.WATCHED_EPOCH, epoch);
            }
        });
    }

    public Map<TableName, Long> stamps() {
        return state.read(db -> db.createQuery("select table_name, stamp from watched where stamp is not null")
                .map((row, context) -> Map.entry(TableName.parse(row.getString(1)), row.getLong(2)))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Those that have moved did so between the two times. */
    public void note(List<Seen> tables, Instant lastLook, Instant now) {
        state.write(db -> db.execute("""
                update watched w set since = null, until = null, differs_from = null, why = null
                where since is not null and not exists (select from at_risk where table_name = w.table_name)"""));
        for (List<Seen> some : Lists.partition(tables, AT_ONCE)) {
            state.write(db -> {
                db.execute("""
                        insert into watched (table_name, destinations, lag_target, stamp)
                        select "table", destinations, lag_target, stamp
                        from json_to_recordset(?::json) s ("table" text, destinations text[], lag_target interval, stamp bigint)
                        on conflict (table_name) do update set destinations = excluded.destinations, lag_target = excluded.lag_target, stamp = excluded.stamp""", Json.write(some));
                doubt(db, some.stream().filter(Seen::moved).map(Seen::table).toList(), lastLook, now);
            });
        }
    }

    /** For tables that something other than a look has found changed. */
    public void doubt(Collection<TableName> tables, Instant now) {
        state.write(db -> doubt(db, tables, now, now));
    }

    /** Forgets the tables that have gone. */
    public void forget(Collection<TableName> tables) {
        if (!tables.isEmpty()) {
            state.write(db -> db.createUpdate("delete from watched where table_name = any (:tables)")
                    .bindArray("tables", TableName.class, tables)
                    .execute());
        }
    }

    /** Of the cancelled tables that no look has seen, forgets all but these. */
    public void keepUnseen(Collection<TableName> tables) {
        state.write(db -> db.createUpdate(
                        "delete from watched where table_name in (select table_name from watched where stamp is null except select unnest(:tables))")
                .bindArray("tables", TableName.class, tables)
                .execute());
    }

    public List<Uncopied> uncopied() {
        return state.read(db -> {
            List<Uncopied> found = db.createQuery("""
                            select table_name, greatest(since, newest), differs_from = newest, newest = '-infinity' and coalesce(floor, 0) = 0
                            from (select *, %s as newest from watched w where since is not null and coalesce(asked_until < until, true) and %s offset 0) w
                            where newest < until""".formatted(NEWEST, NO_DUMP))
                    .map((row, context) -> new Uncopied(
                            TableName.parse(row.getString(1)),
                            Cells.instant(row, 2),
                            row.getBoolean(3),
                            row.getBoolean(4),
                            false))
                    .list();
            Set<String> etls = found.isEmpty() ? Set.of() : etls(db, Lists.transform(found, Uncopied::table));
            return found.stream()
                    .map(one -> new Uncopied(
                            one.table(),
                            one.since(),
                            one.isCertain(),
                            one.isNew(),
                            etls.contains(one.table().toString())))
                    .toList();
        });
    }

    /** Says why each table waits, and marks those that have been enqueued. */
    public void decide(Map<TableName, String> waiting, Collection<TableName> asked) {
        state.write(db -> {
            db.createUpdate(
                            "update watched w set why = d.why from unnest(:tables, :whys) d (name, why) where table_name = name and w.why is distinct from d.why")
                    .bindArray("tables", TableName.class, waiting.keySet())
                    .bindArray("whys", String.class, waiting.values())
                    .execute();
            db.createUpdate("update watched set asked_until = until, why = null where table_name = any (:tables)")
                    .bindArray("tables", TableName.class, asked)
                    .execute();
        });
    }

    /** For the loss report. */
    public List<Outstanding.Owed> owedTo(String destination) {
        return state.read(db -> db.select(
                        "select table_name, since, until from at_risk where destination = ? and counts_from <= state_now()",
                        destination)
                .map((row, context) -> new Outstanding.Owed(
                        TableName.parse(row.getString(1)), null, Cells.instant(row, 2), Cells.instant(row, 3), null))
                .list());
    }

    /** Makes these the tables that no standby has. Each raises an alert once its time has passed. */
    public void recordUnprotected(Map<TableName, Instant> dueAt) {
        state.write(db -> db.createUpdate("""
                        with given as (select * from unnest(:tables, :times::timestamptz[]) g (name, due_at)),
                        gone as (delete from unprotected where table_name in (select table_name from unprotected except select name from given))
                        insert into unprotected select * from given on conflict do nothing""")
                .bindArray("tables", TableName.class, dueAt.keySet())
                .bindArray("times", String.class, Collections2.transform(dueAt.values(), Instant::toString))
                .execute());
    }

    /** What cancelled tasks were to bring stays at risk. Duet does not ask for it again until it changes again. */
    static void giveUp(Handle db, List<Long> tasks) {
        db.createUpdate("""
                        insert into watched as w (table_name, destinations, lag_target, since, until, counts_from, asked_until, why)
                        select name, array_agg(distinct n.destination), min(due_at - enqueued_at), min(enqueued_at), state_now(), state_now(), state_now(),
                               'its request was cancelled'
                        from need n join task t on t.id = n.task, unnest(t.tables) name where t.id = any (:ids) group by name
                        on conflict (table_name) do update set since = least(w.since, excluded.since), until = excluded.until,
                          counts_from = excluded.counts_from, asked_until = excluded.asked_until, differs_from = null, why = excluded.why""").bindArray("ids", Long.class, tasks).execute();
    }

    private static void doubt(Handle db, Collection<TableName> tables, Instant from, Instant now) {
        db.createUpdate("""
                        update watched w set since = coalesce(since, :from), until = :now,
                          counts_from = case when since is not null then counts_from when %s > :from then :now + interval '1 min' else :now end
                        where table_name = any (:tables)""".formatted(NEWEST))
                .bindArray("tables", TableName.class, tables)
                .bind("from", from.atOffset(ZoneOffset.UTC))
                .bind("now", now.atOffset(ZoneOffset.UTC))
                .execute();
    }

    private static Set<String> etls(Handle db, List<TableName> tables) {
        return db.createQuery("""
                        select name from (
                          select name, run, row_number() over (partition by name order by enqueued_at desc) as age
                          from request, unnest(tables) name where name in (select unnest(:tables))) last
                        where age <= 3 and (run is null or run = 'duet enqueue' or run not like 'duet %')""")
                .bindArray("tables", TableName.class, tables)
                .mapTo(String.class)
                .set();
    }
}
