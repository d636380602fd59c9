package duet.state;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import duet.backup.Backup;
import duet.model.Run;
import duet.schedule.Batch;
import duet.schedule.Lane;
import duet.schedule.Publication;
import duet.schedule.Task;
import duet.warehouse.Cells;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/** Lets a standby load runs' versions, which it otherwise passes over, once they can be published. */
final class RunLoads {
    /** Of the row of task: it waits for a run. */
    static final String IS_HELD =
            "(stage = 'RESTORE' and exists (select from need n join run r on r.id = n.run where n.task = task.id))";

    private static final String ARRIVED = """
            select id from run r where closed_at is not null and exists (select from need where run = r.id and destination = :standby)
              and not exists (select from need n join task t on t.id = n.task where n.run = r.id and n.destination = :standby
                              and (stage <> 'RESTORE' or state <> 'WAITING' or not_before > state_now()))
            order by closed_at""";

    private RunLoads() {}

    static Optional<Batch> next(Handle db, Lane lane) {
        List<UUID> arrived = db.createQuery(ARRIVED)
                .bind("standby", lane.destination())
                .mapTo(UUID.class)
                .list();
        if (arrived.isEmpty()) {
            return Optional.empty();
        }
        Map<UUID, Run> runs = Maps.uniqueIndex(Runs.all(db), Run::id);
        List<Publication.Tie> ties = db.select(
                        "select r.id, task, enqueued_at from run r join need on run = r.id where destination = ?",
                        lane.destination())
                .map((row, context) -> new Publication.Tie(
                        requireNonNull(runs.get(row.getObject(1, UUID.class))), row.getLong(2), Cells.instant(row, 3)))
                .list();
        List<Task> tasks = new ArrayList<>(Tasks.byId(db, Lists.transform(ties, Publication.Tie::task)));
        tasks.addAll(Tasks.neighbours(db, lane, tasks));
        Publication publication = new Publication(ties, tasks);
        return arrived.stream()
                .map(id -> publication.of(requireNonNull(runs.get(id))))
                .filter(together -> !together.isEmpty())
                .findFirst()
                .map(together -> new Batch(
                        lane,
                        List.of(together),
                        together.stream().mapToLong(Task::bytes).sum() > Backup.BATCH_BYTES));
    }
}
