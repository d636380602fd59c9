package duet.state;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Lists;
import duet.backup.Backup;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.Problem;
import duet.model.Stage;
import duet.model.TableName;
import duet.schedule.Batch;
import duet.schedule.Lane;
import duet.schedule.Planner;
import duet.schedule.PooledLane;
import duet.schedule.Task;
import duet.schedule.TaskState;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.StatementContext;
import org.jspecify.annotations.Nullable;

/** Finds and claims the tasks that can run. */
public final class Tasks {
    private static final int WINDOW = 4 * Planner.MOST_UNITS;
    private static final String SELECT = """
            select id, job, stage, destination, state, folder, tables, bytes, not_before <= state_now() as due, solo, requester, attempts, deferrals, deaths, problem,
                   coalesce(extract(epoch from state_now() - problem_since) * 1000, 0)::bigint as lasting
            from task
            """;

    private static final String PRIME_SUSPECT =
            "select from task where state = 'RUNNING' and deaths >= " + Task.SUSPICIOUS_DEATHS;

    private final StateDatabase state;
    private final Planner planner;

    public Tasks(StateDatabase state, Planner planner) {
        this.state = state;
        this.planner = planner;
    }

    /** Of these lanes, the ones that are not paused and have a task that is due, with how long the first one has waited. */
    public Map<PooledLane, Duration> lanesWithWork(List<PooledLane> pooledLanes) {
        return state.read(db -> db.createQuery("""
   select l.stage, l.destination, l.pool, (extract(epoch from state_now() - ready_at) * 1000)::bigint
   from unnest(:stages, :destinations, :pools) l (stage, destination, pool),
        lateral (select ready_at from task t
                 where state = 'WAITING' and (t.stage, t.destination, t.pool) = (l.stage, l.destination, l.pool) and not_before <= state_now()
                 order by priority desc, since, id limit 1) due
   where not exists (select from pause p where (p.stage, p.destination) = (l.stage, l.destination))""")
                .bindArray(
                        "stages",
                        String.class,
                        Lists.transform(
                                pooledLanes, pooled -> pooled.lane().stage().name()))
                .bindArray(
                        "destinations",
                        String.class,
                        Lists.transform(pooledLanes, pooled -> pooled.lane().destination()))
                .bindArray("pools", String.class, Lists.transform(pooledLanes, PooledLane::pool))
                .map((row, context) -> Map.entry(
                        new PooledLane(new Lane(Stage.valueOf(row.getString(1)), row.getString(2)), row.getString(3)),
                        Duration.ofMillis(row.getLong(4))))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Plans at most {@code slots} jobs for a lane and marks their tasks as running. It passes over one requester's, if one is given. */
    public Map<JobId, Batch> claim(PooledLane pooled, int slots, int largeSlots, @Nullable String notFor) {
        Lane lane = pooled.lane();

        return state.change(db -> {
            List<Batch> batches = Optional.of(lane)
                    .filter(own -> own.stage() == Stage.RESTORE && notFor == null)
                    .flatMap(own -> RunLoads.next(db, own))
                    .map(List::of)
                    .orElseGet(() -> plan(db, pooled, slots, largeSlots, notFor));
            Map<JobId, Batch> claimed = new LinkedHashMap<>();
            for (Batch batch : batches) {
                if (batch.tasks().stream().noneMatch(Task::isPrimeSuspect) || !primeSuspectRuns(db)) {
                    JobId job = JobId.random();
                    Moves.start(db, Lists.transform(batch.tasks(), Task::id), job);
                    claimed.put(job, batch);
                }
            }
            return claimed;
        });
    }

    private List<Batch> plan(Handle db, PooledLane pooled, int slots, int largeSlots, @Nullable String notFor) {
        Lane lane = pooled.lane();
        List<Task> candidates =
                new ArrayList<>(candidates(db, pooled, largeSlots > 0 ? Long.MAX_VALUE : Backup.BATCH_BYTES, notFor));
        if (candidates.isEmpty()) {
            return List.of();
        }
        List<Task> neighbours = switch (lane.stage()) {
            case BACKUP -> takeGroupsAlong(db, candidates);
            case RESTORE -> neighbours(db, lane, candidates);
            case TRANSPORT, ARCHIVE -> List.of();
        };
        return planner.plan(lane, candidates, neighbours, slots, largeSlots);
    }

    static List<Task> byId(Handle db, List<Long> ids) {
        return db.createQuery(SELECT + "where id = any (:ids)")
                .bindArray("ids", Long.class, ids)
                .map(Tasks::task)
                .list();
    }

    /** Frees the tasks that are marked as running but belong to none of these jobs. */
    public void releaseAllBut(Collection<JobId> alive) {
        state.write(db -> Moves.release(
                db,
                db.createQuery("select id from task where state = 'RUNNING' and job <> all (:alive)")
                        .bindArray("alive", JobId.class, alive)
                        .mapTo(Long.class)
                        .list(),
                Task.Sharing.ALLOWED));
    }

    /** The jobs that are marked as running, each as one unit. */
    static Map<JobId, Batch> running(Handle db) {
        return db.createQuery(SELECT + "where state = 'RUNNING' order by id")
                .reduceResultSet(new LinkedHashMap<JobId, Batch>(), (jobs, row, context) -> {
                    Task task = task(row, context);
                    Lane lane = new Lane(task.stage(), row.getString("destination"));
                    jobs.computeIfAbsent(
                                    new JobId(row.getString("job")),
                                    job -> new Batch(lane, List.of(new ArrayList<>()), false))
                            .units()
                            .get(0)
                            .add(task);
                    return jobs;
                });
    }

    private static boolean primeSuspectRuns(Handle db) {
        return db.select("select exists (" + PRIME_SUSPECT + ")")
                .mapTo(Boolean.class)
                .one();
    }

    private static List<Task> candidates(Handle db, PooledLane pooled, long mostBytes, @Nullable String notFor) {
        return db.createQuery(SELECT + """
                where state = 'WAITING' and stage = :stage and destination = :destination and pool = :pool and not_before <= state_now()
                  and bytes <= :mostBytes and (:notFor::text is null or requester < :notFor or requester > :notFor)
                  and (builds_on = '{}' or not exists (
                    select from task first
                    where first.folder = any (task.builds_on) and (first.stage, first.destination) = (task.stage, task.destination)
                      and first.stage <> 'RESTORE' and first.state <> 'FAILED'))
                  and (deaths < %d or not exists (%s)) and not %s
                order by priority desc, since, id limit :most""".formatted(Task.SUSPICIOUS_DEATHS, PRIME_SUSPECT, RunLoads.IS_HELD))
                .bind("stage", pooled.lane().stage().name())
                .bind("destination", pooled.lane().destination())
                .bind("pool", pooled.pool())
                .bind("most", WINDOW)
                .bind("mostBytes", mostBytes)
                .bind("notFor", notFor)
                .map(Tasks::task)
                .list();
    }

    /** Adds the due groups that a dump would otherwise overtake, such as those of another pool. Returns the neighbours. */
    private static List<Task> takeGroupsAlong(Handle db, List<Task> candidates) {
        while (true) {
            List<Task> neighbours = neighbours(db, Lane.BACKUP, candidates);
            Set<Long> taken = candidates.stream().map(Task::id).collect(toSet());
            if (!candidates.addAll(neighbours.stream()
                    .filter(task -> task.state() == TaskState.WAITING
                            && task.due()
                            && task.tables().size() > 1
                            && !taken.contains(task.id()))
                    .toList())) {
                return neighbours;
            }
        }
    }

    static List<Task> neighbours(Handle db, Lane lane, List<Task> candidates) {
        return db.createQuery(
                        SELECT + "where tables && :tables and destination || '' = :destination and state <> 'FAILED'")
                .bindArray("tables", TableName.class, Batch.tablesOf(candidates))
                .bind("destination", lane.destination())
                .map(Tasks::task)
                .list();
    }

    private static Task task(ResultSet row, StatementContext context) throws SQLException {
        String folder = row.getString("folder");
        String problem = row.getString("problem");
        return new Task(
                row.getLong("id"),
                Stage.valueOf(row.getString("stage")),
                TaskState.valueOf(row.getString("state")),
                folder == null ? null : Folder.parse(folder),
                Columns.texts(row, "tables").stream()
                        .map(TableName::parse)
                        .collect(ImmutableSortedSet.toImmutableSortedSet(Comparator.naturalOrder())),
                row.getLong("bytes"),
                row.getBoolean("due"),
                row.getBoolean("solo") ? Task.Sharing.SOLO : Task.Sharing.ALLOWED,
                row.getString("requester"),
                new Task.Troubles(
                        row.getInt("attempts"),
                        row.getInt("deferrals"),
                        row.getInt("deaths"),
                        problem == null ? null : Problem.valueOf(problem),
                        Duration.ofMillis(row.getLong("lasting"))));
    }
}
