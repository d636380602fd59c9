package duet.state;

import duet.config.Policies;
import duet.model.Json;
import duet.model.Request;
import duet.model.TableName;
import duet.warehouse.site.RequestQueue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The requests that were polled from the queue, and what each still needs. */
public final class Requests {
    private final StateDatabase state;

    /** A polled request, with the tables that it means, whether it drops them, the destinations that want them, what their policies say, their size if that could be had, and the run that it joins. */
    public record Admission(
            Request request,
            List<TableName> tables,
            boolean drop,
            List<String> destinations,
            Policies.Treatment treatment,
            @Nullable Long bytes,
            @Nullable UUID run) {}

    /** How far some requests have got on the standbys. */
    public record Progress(int delivered, List<String> failures) {
        public int settled() {
            return delivered + failures.size();
        }
    }

    public Requests(StateDatabase state) {
        this.state = state;
    }

    /** Stores those that are new. Each joins the waiting or failed dump of the same tables, or starts one. */
    public void admit(List<Admission> admissions, long epoch) {
        state.write(db -> {
            List<UUID> added = db.createQuery("""
                    with added as (
                                insert into request (id, tables, is_drop, run, requested_by, enqueued_at, priority, full_copy, epoch, pool, head_start)
                                select r.id, a.tables, a.drop, r.run, r.requested_by, r.enqueued_at, r.priority, r.full, :epoch,
                                       a.treatment ->> 'pool', (a.treatment ->> 'credit')::interval
                                from json_to_recordset(:json::json) a (request json, tables text[], drop boolean, treatment json),
                                     json_to_record(a.request) r (id uuid, run text, requested_by text, enqueued_at timestamptz, priority int, "full" boolean)
                                on conflict (id) do update
                                set tables = excluded.tables, is_drop = excluded.is_drop, enqueued_at = excluded.enqueued_at, epoch = excluded.epoch,
                                    pool = excluded.pool, head_start = excluded.head_start, abandoned = null, pruned = false
                                where request.pruned
                                returning id, enqueued_at)
                            insert into need
                            select id, unnest(destinations), 0, enqueued_at, enqueued_at + (treatment ->> 'lag_target')::interval,
                           (select id from run where id = a.run and closed_at is null)
                            from json_to_recordset(:json::json) a (request json, destinations text[], treatment json, run uuid)
                            join added on id = (request ->> 'id')::uuid
                            returning request""")
                    .bind("json", Json.write(admissions))
                    .bind("epoch", epoch)
                    .mapTo(UUID.class)
                    .list();
            if (!added.isEmpty()) {
                assignDumps(db);
                noteSizes(db, admissions);
            }
        });
    }

    /** Of the requests that are still in the queue as far as the state knows, those that no destination needs. */
    public List<UUID> settled(int most) {
        return state.read(db -> db.createQuery(
                        "select id from request r where not pruned and not exists (select from need where request = r.id) limit :most")
                .bind("most", most)
                .mapTo(UUID.class)
                .list());
    }

    /** Whether Duet itself made all of these. */
    public boolean areUnattended(List<UUID> ids) {
        return state.read(db -> db.createQuery(
                        "select count(*) = 0 from request where id = any (:ids) and coalesce(strpos(run, :run), 0) <> 1")
                .bindArray("ids", UUID.class, ids)
                .bind("run", RequestQueue.UNATTENDED)
                .mapTo(Boolean.class)
                .one());
    }

    public void markPruned(List<UUID> ids) {
        state.write(db -> db.createUpdate("update request set pruned = true where id = any (:ids)")
                .bindArray("ids", UUID.class, ids)
                .execute());
    }

    public void markPolled() {
        state.write(db -> db.execute("update controller set polled_at = state_now()"));
    }

    public Progress progress(Collection<UUID> ids, Collection<String> standbys) {
        return state.read(db -> {
            List<String> failures = new ArrayList<>();
            int delivered = db.createQuery("""
                    select coalesce(array_to_string(r.tables, ', ') || ': ' || r.abandoned, min(t.error) filter (where t.state = 'FAILED' or t.problem = 'HELD')) as failure,
                           count(n.task) = 0 as met
                    from request r left join need n on n.request = r.id and n.destination = any (:standbys) left join task t on t.id = n.task
                    where r.id = any (:ids) group by r.id""")
                    .bindArray("ids", UUID.class, ids)
                    .bindArray("standbys", String.class, standbys)
                    .reduceResultSet(0, (count, row, context) -> {
                        String failure = row.getString("failure");
                        if (failure != null) {
                            failures.add(failure);
                        }
                        return count + (failure == null && row.getBoolean("met") ? 1 : 0);
                    });
            return new Progress(delivered, failures);
        });
    }

    /** New needs point at task 0 until this gives them a dump. */
    private static void assignDumps(Handle db) {
        db.execute("""
                with wanted as (
                    select r.tables, max(r.priority) as priority, min(r.enqueued_at - r.head_start) as since, max(r.pool) as pool,
                           case min(r.requested_by) when max(r.requested_by) then min(r.requested_by) else '' end as requester, array_agg(distinct r.id) as requests,
                           (select min(id) from task t where t.stage = 'BACKUP' and t.tables = r.tables and t.state <> 'RUNNING') as existing
                    from need n join request r on r.id = n.request where n.task = 0 group by r.tables),
                joined as (
                    update task t set state = 'WAITING', priority = greatest(t.priority, w.priority), since = least(t.since, w.since),
                           requester = case t.requester when w.requester then t.requester else '' end,
                           pool = w.pool, not_before = state_now(), held_for = null, attempts = case when t.state = 'FAILED' then 0 else t.attempts end,
                        problem = nullif(t.problem, 'HELD'), error = case when t.problem is distinct from 'HELD' then t.error end
                    from wanted w where t.id = w.existing returning t.id, w.requests),
                made as (
                    insert into task (stage, tables, priority, since, pool, requester)
                    select 'BACKUP', tables, priority, since, pool, requester from wanted where existing is null order by since returning id, tables),
                assigned as (
                    select id, unnest(requests) as request from joined
                    union all select id, unnest(requests) from made join wanted using (tables))
                update need n set task = a.id from assigned a where n.request = a.request and n.task = 0""");
    }

    /** A dump of unknown size shares no transaction, where it might keep the others' tables locked for long. */
    private static void noteSizes(Handle db, List<Admission> admissions) {
        db.execute("""
                update task t set bytes = coalesce(a.bytes, t.bytes), solo = solo or a.bytes is null
                from json_to_recordset(?::json) a (tables text[], bytes bigint)
                where t.stage = 'BACKUP' and t.tables = a.tables and t.state = 'WAITING'""", Json.write(admissions));
    }
}
