package duet.state;

import duet.model.Units;
import java.util.List;
import java.util.Set;
import org.jdbi.v3.core.statement.PreparedBatch;

/** The tasks' part in the alerts, and what each channel has been told. */
public final class AlertRecords {
    // A table has not recovered while a request from before its last setback is open.
    private static final String TROUBLED = """
            select distinct on (1, 2) kind, subject, error
            from (select case when problem = 'HELD' then 'HELD' else 'FAILED' end as kind, unnest(tables) as subject, error, state
                  from task where error is not null) t
            where kind = 'HELD' or state = 'FAILED'
            union all
            select kind, subject, 'it has not been delivered yet' from alert a
            where kind in ('FAILED', 'HELD') and exists (
                select from task t join need n on n.task = t.id
                where t.tables @> array[a.subject] and n.enqueued_at < (
                    select max(finished_at) from step s where s.tables @> array[a.subject] and outcome in ('FAILED', 'WAITING')))
            union all
            (select distinct on (destination) 'DOWN', destination, error from task
             where problem in ('UNAVAILABLE', 'USAGE') and error is not null)
            union all
            (select distinct on (destination) 'SPOOL', destination, error from task
             where problem = 'SPOOL_FULL' and error is not null)""";

    private final StateDatabase state;

    public AlertRecords(StateDatabase state) {
        this.state = state;
    }

    /** Trouble with dumps has an empty subject. */
    public List<Alert> ofTasks() {
        return state.read(db -> db.createQuery(TROUBLED)
                .map((row, context) ->
                        new Alert(Alert.Kind.valueOf(row.getString(1)), row.getString(2), row.getString(3)))
                .list());
    }

    public Set<Alert.Key> toldTo(String channel) {
        return state.read(db -> db.select("select kind, subject, series from alert where channel = ?", channel)
                .map((row, context) ->
                        new Alert.Key(Alert.Kind.valueOf(row.getString(1)), row.getString(2), row.getString(3)))
                .set());
    }

    public void remember(String channel, Set<Alert.Key> told) {
        state.write(db -> {
            db.execute("delete from alert where channel = ?", channel);
            PreparedBatch rows = db.prepareBatch("insert into alert values (?, ?, ?, ?)");
            told.forEach(key -> rows.add(channel, key.kind().name(), key.subject(), key.series()));
            rows.execute();
        });
    }

    /** For each destination, the versions and bytes that reached it in the last day. */
    public List<String> lastDay() {
        return state.read(db -> db.createQuery("""
                        select destination, count(*), sum(bytes) from step
                        where stage in ('RESTORE', 'ARCHIVE') and outcome = 'DONE' and finished_at > state_now() - interval '1 day'
                        group by 1 order by 1""")
                .map((row, context) -> row.getString(1) + " got " + Units.count(row.getLong(2), "version") + " with "
                        + Units.bytes(row.getLong(3)) + " of rows.")
                .list());
    }
}
