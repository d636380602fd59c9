package duet.state;

import duet.model.JobId;
import duet.model.Problem;
import duet.model.TableName;
import duet.schedule.Batch;
import duet.schedule.RetryPolicy;
import duet.schedule.Task;
import duet.schedule.TaskState;
import duet.schedule.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Records how a job's tasks ended. Tasks that were taken from the job meanwhile are left alone. */
public final class Outcomes {
    private static final String CLEAR =
            "problem = null, problem_since = null, error = null, deferrals = 0, solo = false";
    private static final String TROUBLE = """
            job = null, error = :error, problem = :problem,
            problem_since = case when problem = :problem then problem_since else now() end""";

    private final StateDatabase state;
    private final int mostRedumps;

    public Outcomes(StateDatabase state, int mostRedumps) {
        this.state = state;
        this.mostRedumps = mostRedumps;
    }

    /** Their chunks are on the standby's hosts. */
    public void arrived(JobId job, List<Task> tasks) {
        settle(job, tasks, (db, ids) -> {
            Moves.log(db, ids, TaskState.DONE, null);
            Moves.to(
                            db,
                            TaskState.WAITING,
                            ids,
                            "stage = 'RESTORE', job = null, ready_at = clock_timestamp(), " + CLEAR)
                    .execute();
            Moves.supersede(db, Batch.tablesOf(tasks));
        });
    }

    /** Their destination holds them. */
    public void delivered(JobId job, List<Task> tasks, @Nullable String note) {
        settle(job, tasks, (db, ids) -> {
            db.createUpdate("""
                    with met as (delete from need where task = any (:ids))
                    insert into delivered
                    select distinct on (table_name, t.destination) table_name, t.destination, folder, v.epoch, v.sequence
                    from task t join version v using (folder), unnest(t.tables) table_name
                    where t.id = any (:ids) order by table_name, t.destination, v.sequence desc
                    on conflict (table_name, destination) do update set folder = excluded.folder, epoch = excluded.epoch, sequence = excluded.sequence
                    where (excluded.epoch, excluded.sequence) > (delivered.epoch, delivered.sequence)""").bindArray("ids", Long.class, ids).execute();
            Moves.end(db, TaskState.DONE, ids, note);
        });
    }

    /** They did nothing wrong, and may run again at once. */
    public void release(JobId job, List<Task> tasks, boolean solo) {
        settle(
                job,
                tasks,
                (db, ids) -> Moves.to(db, TaskState.WAITING, ids, "job = null, solo = solo or :solo")
                        .bind("solo", solo)
                        .execute());
    }

    /** Releases dumps whose tables have turned out to be partitions of these roots. */
    public void redirect(JobId job, List<Task> tasks, Map<TableName, TableName> roots) {
        settle(
                job,
                tasks,
                (db, ids) -> tasks.stream()
                        .filter(task -> ids.contains(task.id()))
                        .forEach(task -> Moves.to(
                                        db,
                                        TaskState.WAITING,
                                        List.of(task.id()),
                                        "job = null, tables = :tables, solo = true")
                                .bindArray(
                                        "tables",
                                        TableName.class,
                                        task.tables().stream()
                                                .map(table -> roots.getOrDefault(table, table))
                                                .distinct()
                                                .sorted()
                                                .toList())
                                .execute()));
    }

    public void failed(JobId job, List<Task> tasks, Problem problem, String error, Verdict verdict) {
        settle(job, tasks, (db, ids) -> {
            if (verdict instanceof Verdict.Defer defer) {
                wait(
                        db,
                        ids,
                        defer.delay(),
                        problem,
                        error,
                        "deferrals = case when problem = :problem then deferrals + 1 else 1 end,"
                                // Alone, a load can wait for its lock: it holds no other.
                                + " solo = solo or stage = 'RESTORE' and :problem = 'BUSY'");
            } else if (verdict instanceof Verdict.Retry retry) {
                wait(
                        db,
                        ids,
                        retry.delay(),
                        problem,
                        error,
                        "attempts = attempts + 1, deferrals = 0, stage = '"
                                + retry.from().name() + "'");
            } else if (verdict instanceof Verdict.LastTry && countRedump(db, ids) <= 1) {
                Moves.redump(
                        db,
                        ids,
                        TaskState.SUPERSEDED,
                        error.replace(RetryPolicy.GIVEN_UP, RetryPolicy.WILL_REDUMP),
                        false);
            } else if (verdict instanceof Verdict.Redump && countRedump(db, ids) <= mostRedumps) {
                Moves.redump(db, ids, TaskState.SUPERSEDED, error, true);
            } else {
                String cause = verdict instanceof Verdict.Redump
                        ? error.replace(RetryPolicy.WILL_REDUMP, "Dumping it again has not helped.")
                        : error;
                Moves.log(db, ids, TaskState.FAILED, cause);
                Moves.to(db, TaskState.FAILED, ids, TROUBLE)
                        .bind("problem", problem.name())
                        .bind("error", cause)
                        .execute();
            }
            Moves.supersede(db, Batch.tablesOf(tasks));
        });
    }

    private static void wait(Handle db, List<Long> ids, Duration delay, Problem problem, String error, String changes) {
        Moves.log(db, ids, TaskState.WAITING, error);
        Moves.to(db, TaskState.WAITING, ids, TROUBLE + ", not_before = now() + :millis * interval '1 ms', " + changes)
                .bind("problem", problem.name())
                .bind("error", error)
                .bind("millis", delay.toMillis())
                .execute();
    }

    private static int countRedump(Handle db, List<Long> ids) {
        return db.createQuery("""
                with counted as (update request set redumps = redumps + 1
                                 where id in (select request from need where task = any (:ids)) returning redumps)
                select coalesce(min(redumps), 0) from counted""")
                .bindArray("ids", Long.class, ids)
                .mapTo(Integer.class)
                .one();
    }

    private void settle(JobId job, List<Task> tasks, BiConsumer<Handle, List<Long>> work) {
        if (!tasks.isEmpty()) {
            state.write(db -> work.accept(db, Moves.stillOwned(db, job, tasks)));
        }
    }
}
