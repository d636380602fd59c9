package duet.state;

import duet.model.JobId;
import duet.model.TableName;
import duet.schedule.Batch;
import duet.schedule.Setback;
import duet.schedule.Task;
import duet.schedule.TaskState;
import duet.schedule.Verdict;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Records how a job's tasks ended. Tasks that were taken from the job meanwhile are left alone. */
public final class Outcomes {
    private final StateDatabase state;

    public Outcomes(StateDatabase state) {
        this.state = state;
    }

    /** Their chunks are on the standby's hosts. */
    public void arrived(JobId job, List<Task> tasks) {
        settle(job, tasks, (db, ids) -> {
            Moves.arrive(db, ids);
            Moves.supersede(db, Batch.tablesOf(tasks));
        });
    }

    /** Their destination holds them. */
    public void delivered(JobId job, List<Task> tasks, @Nullable String note) {
        settle(job, tasks, (db, ids) -> {
            db.createUpdate("""
                    with met as (delete from need where task = any (:ids)),
                    protected as (delete from unprotected where table_name = any (array(select unnest(tables) from task where id = any (:ids) and stage <> 'ARCHIVE'))),
                    grown as (
                        update archive_size s set bytes = s.bytes + added
                        from (select destination, sum(stored_bytes + octet_length(manifest)) as added from task join version using (folder)
                              where id = any (:ids) and stage = 'ARCHIVE' group by 1) filed
                        where s.archive = destination)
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
    public void release(JobId job, List<Task> tasks, Task.Sharing sharing) {
        settle(job, tasks, (db, ids) -> Moves.release(db, ids, sharing));
    }

    /** Releases dumps whose tables have turned out to be partitions of these roots. */
    public void redirect(JobId job, List<Task> tasks, Map<TableName, TableName> roots) {
        settle(
                job,
                tasks,
                (db, ids) -> tasks.stream()
                        .filter(task -> ids.contains(task.id()))
                        .forEach(task -> Moves.redirect(
                                db,
                                task.id(),
                                task.tables().stream()
                                        .map(table -> roots.getOrDefault(table, table))
                                        .distinct()
                                        .sorted()
                                        .toList())));
    }

    public void failed(JobId job, List<Task> tasks, Setback setback) {
        settle(job, tasks, (db, ids) -> {
            if (!(setback.verdict() instanceof Verdict.Redump)) {
                Moves.log(
                        db,
                        ids,
                        setback.verdict() instanceof Verdict.GiveUp ? TaskState.FAILED : TaskState.WAITING,
                        setback.error());
            }
            follow(db, ids, setback);
            Moves.supersede(db, Batch.tablesOf(tasks));
        });
    }

    /** For when {@link #failed} itself fails: this touches only the task's own row, and leaves no history. */
    public void failedUnrecorded(JobId job, Task task, Setback setback) {
        settle(job, List.of(task), (db, ids) -> follow(db, ids, setback));
    }

    /** How often all of a task's requests have been dumped again. */
    public int redumpsOf(Task task) {
        return state.read(db -> db.select(
                        "select coalesce(min(redumps), 0) from request where id in (select request from need where task = ?)",
                        task.id())
                .mapTo(Integer.class)
                .one());
    }

    private static void follow(Handle db, List<Long> ids, Setback setback) {
        Verdict verdict = setback.verdict();
        if (verdict instanceof Verdict.Defer defer) {
            Moves.defer(db, ids, setback, defer.delay());
        } else if (verdict instanceof Verdict.Retry retry) {
            Moves.retry(db, ids, setback, retry);
        } else if (verdict instanceof Verdict.Suspect suspect) {
            Moves.suspect(db, ids, setback, suspect.delay());
        } else if (verdict instanceof Verdict.Redump redump) {
            db.createUpdate(
                            "update request set redumps = redumps + 1 where id in (select request from need where task = any (:ids))")
                    .bindArray("ids", Long.class, ids)
                    .execute();
            Moves.redump(db, ids, TaskState.SUPERSEDED, setback.error(), redump);
        } else {
            Moves.fail(db, ids, setback);
        }
    }

    private void settle(JobId job, List<Task> tasks, BiConsumer<Handle, List<Long>> work) {
        if (!tasks.isEmpty()) {
            state.write(db -> work.accept(db, Moves.stillOwned(db, job, tasks)));
        }
    }
}
