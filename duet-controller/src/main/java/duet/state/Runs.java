package duet.state;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import duet.model.Json;
import duet.model.Run;
import duet.model.TableName;
import duet.schedule.Task;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/** The ETL runs that are open, or that a standby has yet to publish. */
public final class Runs {
    private final StateDatabase state;

    /**
     * How far one is on one standby.
     *
     * @param tables those that it has yet to load
     * @param bytes what their versions take in its spools
     * @param activeAt the time of its last request, or else of its opening
     */
    public record Progress(Run run, boolean complete, Set<TableName> tables, long bytes, Instant activeAt) {}

    public Runs(StateDatabase state) {
        this.state = state;
    }

    /** Before their requests are admitted. */
    public void open(List<Run> runs) {
        state.write(db -> db.execute(
                "insert into run select id, name, opened_by, opened_at from json_populate_recordset(null::run, ?::json) on conflict do nothing",
                Json.write(runs)));
    }

    /** After that. It forgets all others. */
    public void close(List<Run> runs) {
        state.write(db -> db.execute("""
                with given as (select id, closed_at from json_populate_recordset(null::run, ?::json)),
                gone as (delete from run where id not in (select id from given))
                update run set closed_at = given.closed_at from given where run.id = given.id""", Json.write(runs)));
    }

    public List<Run> all() {
        return state.read(Runs::all);
    }

    static List<Run> all(Handle db) {
        return db.createQuery("select * from run order by opened_at")
                .map((row, context) -> run(row))
                .list();
    }

    public List<Progress> on(String standby) {
        return state.read(db -> db.createQuery("""
                        select r.*, array(select distinct unnest(tables) from task where id = any (n.tasks)) as tables, coalesce(n.last, opened_at) as active_at,
                               (select sum(stored_bytes) from task join version using (folder) where id = any (n.tasks)) as bytes
                        from run r, lateral (select array_agg(task) as tasks, max(enqueued_at) as last from need where run = r.id and destination = :standby) n""")
                .bind("standby", standby)
                .map((row, context) -> new Progress(
                        run(row),
                        row.getBoolean("complete"),
                        Set.copyOf(Lists.transform(Columns.texts(row, "tables"), TableName::parse)),
                        row.getLong("bytes"),
                        requireNonNull(Columns.instant(row, "active_at"))))
                .list());
    }

    /** The runs that a load of these tasks publishes, each with whether it is complete. */
    public Map<Run, Boolean> publishedBy(List<Task> loads) {
        return state.read(
                db -> db.createQuery("select * from run where id in (select run from need where task = any (:ids))")
                        .bindArray("ids", Long.class, Lists.transform(loads, Task::id))
                        .map((row, context) -> Map.entry(run(row), row.getBoolean("complete")))
                        .collectToMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** By table, the runs that have requested it and that some standby has not published. A later version holds their work too. */
    static SetMultimap<String, UUID> holding(Handle db, Collection<TableName> tables) {
        return db.createQuery("""
                        select distinct unnest(t.tables), r.id from run r join need n on n.run = r.id join task t on t.id = n.task
                        where t.tables && :tables and t.stage <> 'ARCHIVE'""")
                .bindArray("tables", TableName.class, tables)
                .reduceResultSet(HashMultimap.<String, UUID>create(), (found, row, context) -> {
                    found.put(row.getString(1), row.getObject(2, UUID.class));
                    return found;
                });
    }

    private static Run run(ResultSet row) throws SQLException {
        return new Run(
                row.getObject("id", UUID.class),
                row.getString("name"),
                row.getString("opened_by"),
                requireNonNull(Columns.instant(row, "opened_at")),
                Columns.instant(row, "closed_at"));
    }
}
