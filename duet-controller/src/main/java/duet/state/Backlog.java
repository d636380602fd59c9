package duet.state;

import com.google.common.base.Strings;
import duet.model.Stage;
import duet.model.TableName;
import duet.schedule.TaskState;
import duet.schedule.Verdict;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/** What operators and the controller do to tasks that are not getting anywhere. */
public final class Backlog {
    private static final String CHOSEN = "(cardinality(:tables) = 0 or tables && :tables)";

    private final StateDatabase state;

    /** A task that a command acts on. */
    public record Affected(List<String> tables, Stage stage, String destination) {}

    public Backlog(StateDatabase state) {
        this.state = state;
    }

    /** Starts failed tasks over from a fresh dump, and ends the back-off of waiting ones. No tables means all. */
    public List<Affected> retry(Collection<TableName> tables) {
        return state.change(db -> {
            Map<Long, Affected> chosen =
                    find(db, "(state = 'FAILED' or state = 'WAITING' and not_before > state_now())", tables);
            List<Long> ids = List.copyOf(chosen.keySet());
            db.createUpdate(
                            "update request set redumps = 0 where id in (select request from need where task = any (:ids))")
                    .bindArray("ids", Long.class, ids)
                    .execute();
            Moves.redump(
                    db,
                    db.createQuery(
                                    "select id from task where id = any (:ids) and state = 'FAILED' and stage <> 'BACKUP'")
                            .bindArray("ids", Long.class, ids)
                            .mapTo(Long.class)
                            .list(),
                    TaskState.SUPERSEDED,
                    "retried by an operator",
                    Verdict.Redump.AFRESH);
            Moves.startOver(db, ids);
            return List.copyOf(chosen.values());
        });
    }

    /** Gives up the named tables' tasks or, with no tables, all failed ones. */
    public List<Affected> cancel(Collection<TableName> tables, boolean dryRun) {
        return state.change(db -> {
            Map<Long, Affected> chosen = find(db, tables.isEmpty() ? "state = 'FAILED'" : "true", tables);
            if (!dryRun) {
                List<Long> ids = List.copyOf(chosen.keySet());
                Risks.giveUp(db, ids);
                db.createUpdate("""
                        with unmet as (delete from need where task = any (:ids) returning request, run),
                        spoilt as (update run set complete = false where id in (select run from unmet))
                        update request set abandoned = 'cancelled by an operator' where id in (select request from unmet)""").bindArray("ids", Long.class, ids).execute();
                Moves.end(db, TaskState.CANCELLED, ids, "cancelled by an operator");
            }
            return List.copyOf(chosen.values());
        });
    }

    /**
     * Gives up the spooled versions of the destination that has been stuck or paused for longest, and returns its name. One that is
     * only slow keeps them: it makes room by itself.
     */
    public Optional<String> evictSlowest() {
        return state.change(db -> {
            Optional<String> slowest = db.createQuery("""
                    select destination from task t left join pause p using (stage, destination)
                            where stage <> 'BACKUP' and (problem in ('UNAVAILABLE', 'USAGE', 'SPOOL_FULL') or p.since is not null)
                              and state <> 'FAILED'
                            order by least(problem_since, p.since) limit 1""").mapTo(String.class).findOne();
            slowest.ifPresent(destination -> {
                List<Long> evicted = db.createQuery(
                                "select id from task where destination = :destination and state = 'WAITING'")
                        .bind("destination", destination)
                        .mapTo(Long.class)
                        .list();
                String reason = "evicted from the full spool; it will be dumped again when " + destination + " is back";
                Moves.holdFor(
                        db,
                        Moves.redump(db, evicted, TaskState.EVICTED, reason, Verdict.Redump.AFRESH),
                        destination,
                        reason);
            });
            return slowest;
        });
    }

    /** The destinations that have evicted versions to make up for and nothing that is still failing. */
    public List<String> awaitedDestinations() {
        return state.read(db -> db.createQuery("""
                select held_for from task where held_for is not null
                        except select destination from pause
                except select destination from task where problem in ('UNAVAILABLE', 'USAGE', 'SPOOL_FULL') and state <> 'FAILED'""").mapTo(String.class).list());
    }

    /** The tables that have failed or are held on their way to a destination, each with the reason. */
    public Map<TableName, String> stuckFor(String destination) {
        return state.read(db -> db.select(
                        "select unnest(tables), min(error) from task where (state = 'FAILED' or problem = 'HELD') and id in (select task from need where destination = ?) group by 1",
                        destination)
                .map((row, context) ->
                        Map.entry(TableName.parse(row.getString(1)), Strings.nullToEmpty(row.getString(2))))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Ends the back-off of the loads that lacked something. */
    public void prerequisitesArrived(String standby) {
        state.write(db -> db.execute(
                "update task set not_before = state_now() where destination = ? and problem = 'MISSING_PREREQUISITE'",
                standby));
    }

    /** Moves the work of pools that have left the configuration to the common one. */
    public void keepPools(Collection<String> pools) {
        state.write(db ->
                db.createUpdate("""
   with requests as (update request set pool = '' where not pruned and pool <> all (:pools))
   update task set pool = '' where pool <> all (:pools)""").bindArray("pools", String.class, pools).execute());
    }

    public void welcomeBack(String destination) {
        state.write(db -> db.createUpdate(
                        "update task set held_for = null, error = null, not_before = state_now() where held_for = :destination")
                .bind("destination", destination)
                .execute());
    }

    /**
     * Drops what is not needed any more: by a request that has left the queue, which an old copy of the state does not
     * know, or for a destination that has left the configuration.
     */
    public void keepOnly(Set<UUID> queued, long epoch, Collection<String> destinations) {
        state.write(db -> {
            db.createUpdate("""
                    with gone as (
                        update request r set pruned = true,
                               abandoned = case when epoch <> :epoch and exists (select from need where request = r.id) then 'lost with its primary' else abandoned end
                        where id in (select id from request where not pruned except select unnest(:queued)) returning id)
                    delete from need where request in (select id from gone)""")
                    .bindArray("queued", UUID.class, queued)
                    .bind("epoch", epoch)
                    .execute();
            db.createUpdate("delete from need where destination <> all (:destinations)")
                    .bindArray("destinations", String.class, destinations)
                    .execute();
            Moves.end(
                    db,
                    TaskState.CANCELLED,
                    db.createQuery("select id from task t where not exists (select from need where task = t.id)")
                            .mapTo(Long.class)
                            .list(),
                    "its request is no longer in the primary's queue, or its destination is no longer one");
        });
    }

    static Map<Long, Affected> find(Handle db, String condition, Collection<TableName> tables) {
        return db.createQuery("select id, tables, stage, destination from task where " + condition + " and " + CHOSEN
                        + " order by id")
                .bindArray("tables", TableName.class, tables)
                .reduceResultSet(new LinkedHashMap<>(), (found, row, context) -> {
                    found.put(
                            row.getLong("id"),
                            new Affected(
                                    Columns.texts(row, "tables"),
                                    Stage.valueOf(row.getString("stage")),
                                    row.getString("destination")));
                    return found;
                });
    }
}
