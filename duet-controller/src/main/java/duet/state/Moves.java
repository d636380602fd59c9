package duet.state;

import com.google.common.base.Preconditions;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.JobId;
import duet.model.TableName;
import duet.schedule.Setback;
import duet.schedule.Task;
import duet.schedule.TaskState;
import duet.schedule.Verdict;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.Update;
import org.jspecify.annotations.Nullable;

/** The transitions of tasks, each conditional on where the task stands. Only a new request revives a dump elsewhere. */
final class Moves {
    private static final String TROUBLE = """
            job = null, error = :error, problem = :problem,
            problem_since = case when problem = :problem then problem_since else state_now() end""";

    private Moves() {}

    /** Of these tasks, the ones that this job still has. A cancelled or adopted one is no longer its business. */
    static List<Long> stillOwned(Handle db, JobId job, Collection<Task> tasks) {
        return db.createQuery("select id from task where id = any (:ids) and state = 'RUNNING' and job = :job")
                .bindArray("ids", Long.class, tasks.stream().map(Task::id).toList())
                .bind("job", job.value())
                .mapTo(Long.class)
                .list();
    }

    static void start(Handle db, List<Long> ids, JobId job) {
        int moved = move(db, TaskState.RUNNING, ids, "job = :job, started_at = state_now()")
                .bind("job", job.value())
                .execute();
        Preconditions.checkState(moved == ids.size(), "a planned task was not waiting");
    }

    /** Takes them from their job, at no cost. */
    static void release(Handle db, List<Long> ids, Task.Sharing sharing) {
        move(db, TaskState.WAITING, ids, "job = null, solo = solo or :solo")
                .bind("solo", sharing == Task.Sharing.SOLO)
                .execute();
    }

    /** Releases a dump, which is of these tables from now on. */
    static void redirect(Handle db, long id, List<TableName> tables) {
        move(db, TaskState.WAITING, List.of(id), "job = null, tables = :tables, solo = true")
                .bindArray("tables", TableName.class, tables)
                .execute();
    }

    /** From transport to restore. */
    static void arrive(Handle db, List<Long> ids) {
        log(db, ids, TaskState.DONE, null);
        move(db, TaskState.WAITING, ids, """
                stage = 'RESTORE', job = null, ready_at = state_now(), solo = false,
                problem = null, problem_since = null, error = null, deferrals = 0, deaths = 0""").execute();
    }

    /** Alone, a load can wait for its lock: it holds no other. */
    static void defer(Handle db, List<Long> ids, Setback setback, Duration delay) {
        backOff(db, ids, setback, delay, """
                deferrals = case when problem = :problem then deferrals + 1 else 1 end,
                solo = solo or stage = 'RESTORE' and :problem = 'BUSY'""").execute();
    }

    static void retry(Handle db, List<Long> ids, Setback setback, Verdict.Retry retry) {
        backOff(db, ids, setback, retry.delay(), "attempts = attempts + 1, deferrals = 0, stage = :stage")
                .bind("stage", retry.from().name())
                .execute();
    }

    static void suspect(Handle db, List<Long> ids, Setback setback, Duration delay) {
        backOff(db, ids, setback, delay, "deaths = deaths + 1, deferrals = 0").execute();
    }

    static void fail(Handle db, List<Long> ids, Setback setback) {
        withTrouble(move(db, TaskState.FAILED, ids, TROUBLE), setback).execute();
    }

    /** Gives them all their attempts back, and makes them due. */
    static void startOver(Handle db, List<Long> ids) {
        move(
                        db,
                        TaskState.WAITING,
                        ids,
                        "attempts = 0, deferrals = 0, deaths = 0, not_before = state_now(), held_for = null")
                .execute();
    }

    /** Keeps dumps waiting until a destination is back. */
    static void holdFor(Handle db, List<Long> ids, String destination, String reason) {
        move(
                        db,
                        TaskState.WAITING,
                        ids,
                        "held_for = :destination, not_before = 'infinity', error = array_to_string(tables, ', ') || ': ' || :reason")
                .bind("destination", destination)
                .bind("reason", reason)
                .execute();
    }

    /** Ends tasks, leaving a step in the history. Their needs must have been met or passed on. */
    static void end(Handle db, TaskState state, List<Long> ids, @Nullable String message) {
        Preconditions.checkArgument(state.hasEnded());
        if (ids.isEmpty()) {
            return;
        }
        log(db, ids, state, message);
        int ended = db.createUpdate("delete from task where id = any (:ids) and state = any (:sources)")
                .bindArray("ids", Long.class, ids)
                .bindArray("sources", TaskState.class, state.sources())
                .execute();
        Preconditions.checkState(ended == ids.size(), "a task cannot become %s", state);
    }

    /** Adds a step to the history of each task, unless it would only repeat the task's last error. */
    static void log(Handle db, List<Long> ids, TaskState outcome, @Nullable String message) {
        db.createUpdate("""
                with logged as (
                    insert into step (stage, destination, tables, version, outcome, message, row_count, bytes, ready_at, started_at)
                    select t.stage, t.destination, t.tables, v.epoch || '.' || v.sequence, :outcome, :message, v.row_count,
                           coalesce(v.bytes, 0), t.ready_at, case when t.state = 'RUNNING' then t.started_at else state_now() end
                    from task t left join version v using (folder)
                    where t.id = any (:ids) and (:outcome <> 'WAITING' or t.error is distinct from :message)
                    order by t.id
                    returning stage, bytes)
                insert into total select stage, count(*), sum(bytes) from logged where :outcome = 'DONE' group by stage
                on conflict (stage) do update set objects = total.objects + excluded.objects, bytes = total.bytes + excluded.bytes""")
                .bindArray("ids", Long.class, ids)
                .bind("outcome", outcome.name())
                .bind("message", message)
                .execute();
    }

    /**
     * A standby wants only each table's newest version, and so does a destination that has failed. A version that has
     * fully arrived is kept until the newer one has too. Its troubles pass on, or a table that is enqueued often would never
     * run out of attempts or patience. A version that another builds on is kept as long as that, unless it is stuck.
     * Nor does a version take the place of one that is to be published at another time.
     */
    static void supersede(Handle db, Collection<TableName> tables) {
        boolean freedOthers;
        do {
            freedOthers = supersedeLastLinks(db, tables);
        } while (freedOthers);
    }

    private static boolean supersedeLastLinks(Handle db, Collection<TableName> tables) {
        Map<Long, Long> successors = new HashMap<>();
        db.createQuery("""
                select old.id, (array_agg(newer.id order by newer.sequence desc))[1]
                from task newer
                join lateral (select * from task where tables <@ newer.tables and tables && newer.tables offset 0) old
                  on old.destination = newer.destination and old.sequence < newer.sequence
                where newer.tables && :tables and newer.stage <> 'BACKUP' and newer.state <> 'FAILED'
                  and (old.state = 'FAILED' or old.state = 'WAITING' and old.stage in ('TRANSPORT', newer.stage) and old.stage <> 'ARCHIVE')
                  and (old.state = 'FAILED' or array(select distinct run from need where task = old.id and run is not null order by 1)
                                             = array(select distinct run from need where task = newer.id and run is not null order by 1))
                  and (old.state = 'FAILED' or old.problem = 'HELD' or not exists (
                    select from task link
                    where link.tables && old.tables and link.destination = old.destination and old.folder = any (link.builds_on) and link.state <> 'FAILED'))
                group by old.id""")
                .bindArray("tables", TableName.class, tables)
                .map((row, context) -> Map.entry(row.getLong(1), row.getLong(2)))
                .forEach(pair -> successors.put(pair.getKey(), pair.getValue()));
        successors.forEach((old, first) -> {
            long heir = first;
            while (successors.containsKey(heir)) {
                heir = successors.get(heir);
            }
            db.createUpdate("""
                    with passed as (update need set task = :heir where task = :old)
                    update task t set priority = greatest(t.priority, old.priority), since = least(t.since, old.since),
                           attempts = case when old.state = 'FAILED' then t.attempts else greatest(t.attempts, old.attempts) end,
                           deaths = greatest(t.deaths, old.deaths), problem = coalesce(t.problem, nullif(old.problem, 'HELD')),
                           problem_since = case when coalesce(t.problem, old.problem) = old.problem
                                                then least(t.problem_since, old.problem_since) else t.problem_since end
                    from task old where old.id = :old and t.id = :heir""").bind("old", old).bind("heir", heir).execute();
        });
        end(db, TaskState.SUPERSEDED, List.copyOf(successors.keySet()), "a newer version takes its place");
        return !successors.isEmpty();
    }

    /** Ends these tasks and has their requests dumped afresh, for the same destinations. Returns the dumps. */
    @CanIgnoreReturnValue
    static List<Long> redump(Handle db, List<Long> ids, TaskState state, String message, Verdict.Redump kind) {
        List<Long> dumps = ids.stream()
                .map(id -> db.createQuery("""
                        with made as (
                            insert into task (stage, tables, priority, since, pool, requester, full_copy, missed)
                            select 'BACKUP', tables, priority, since, pool, requester, :full,
                                   case when stage = 'ARCHIVE' then missed || split_part(folder, '-', 1) else missed end
                            from task where id = :id returning id),
                        passed as (update need set task = (select id from made) where task = :id)
                        select id from made""")
                        .bind("id", id)
                        .bind("full", kind == Verdict.Redump.IN_FULL)
                        .mapTo(Long.class)
                        .one())
                .toList();
        end(db, state, ids, message);
        return dumps;
    }

    private static Update backOff(Handle db, List<Long> ids, Setback setback, Duration delay, String counts) {
        return withTrouble(
                        move(
                                db,
                                TaskState.WAITING,
                                ids,
                                TROUBLE + ", not_before = state_now() + :millis * interval '1 ms', " + counts),
                        setback)
                .bind("millis", delay.toMillis());
    }

    private static Update withTrouble(Update update, Setback setback) {
        return update.bind("problem", setback.problem().name()).bind("error", setback.error());
    }

    private static Update move(Handle db, TaskState state, List<Long> ids, String changes) {
        return db.createUpdate("update task set state = :state, " + changes
                        + " where id = any (:ids) and state = any (:sources)")
                .bind("state", state.name())
                .bindArray("ids", Long.class, ids)
                .bindArray("sources", TaskState.class, state.sources());
    }
}
