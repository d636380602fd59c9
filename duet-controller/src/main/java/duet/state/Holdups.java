package duet.state;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;

import duet.model.Stage;
import duet.model.TableName;
import duet.model.Units;
import duet.schedule.Lane;
import duet.schedule.TaskState;
import duet.warehouse.Cells;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.Query;

/** Says why a destination lacks tables. */
final class Holdups {
    private static final String REQUESTED = """
            select t.tables, n.enqueued_at, n.due_at < state_now() as overdue, t.stage, t.state, t.error, t.destination,
                   t.state = 'FAILED' or t.problem = 'HELD' as stuck,
                   exists (select from pause p where (p.stage, p.destination) = (t.stage, t.destination)) as paused,
                   (select array[r.name, (r.closed_at is null)::text] from task o join need m on m.task = o.id join run r on r.id = m.run
                    where t.stage = 'RESTORE' and o.tables && t.tables and o.destination = t.destination and o.sequence <= t.sequence
                    order by r.closed_at desc limit 1) as run
            from (select * from need where destination = :destination %s order by due_at limit :most) n join task t on t.id = n.task""";

    private static final String UNREQUESTED = """
            select table_name, since, since + lag_target < state_now(), coalesce(why, 'it has just been seen to change') from at_risk r
            where destination = :destination and counts_from <= state_now() %s and not exists (
              select from task t join need n on n.task = t.id where t.tables @> array[r.table_name] and n.destination = r.destination)
            order by since + lag_target limit :most""";

    private Holdups() {}

    /** The most urgent first, of one table or of all. */
    static List<Status.Holdup> of(Handle db, String destination, Optional<TableName> table, int most) {
        Function<String, Query> query = sql -> {
            Query bound = db.createQuery(sql).bind("destination", destination).bind("most", most);
            return table.map(name -> bound.bind("table", name.toString())).orElse(bound);
        };
        return Stream.concat(
                        query
                                .apply(
                                        REQUESTED.formatted(
                                                table.isEmpty()
                                                        ? ""
                                                        : "and task in (select id from task where tables @> array[:table::text])"))
                                .map((row, context) -> new Status.Holdup(
                                        Units.some(Columns.texts(row, "tables")),
                                        Cells.instant(row, 2),
                                        row.getBoolean("overdue"),
                                        row.getBoolean("stuck"),
                                        reason(row)))
                                .list()
                                .stream(),
                        query
                                .apply(UNREQUESTED.formatted(table.isEmpty() ? "" : "and table_name = :table"))
                                .map((row, context) -> new Status.Holdup(
                                        row.getString(1),
                                        Cells.instant(row, 2),
                                        row.getBoolean(3),
                                        false,
                                        row.getString(4)))
                                .list()
                                .stream())
                .sorted(comparing((Status.Holdup holdup) -> !holdup.overdue()).thenComparing(Status.Holdup::since))
                .collect(toMap(
                        holdup -> List.of(holdup.table(), holdup.reason()),
                        holdup -> holdup,
                        (first, later) -> first,
                        LinkedHashMap::new))
                .values()
                .stream()
                .limit(most)
                .toList();
    }

    private static String reason(ResultSet row) throws SQLException {
        Lane lane = new Lane(Stage.valueOf(row.getString("stage")), row.getString("destination"));
        TaskState state = TaskState.valueOf(row.getString("state"));
        List<String> run = Cells.texts(row, "run");
        String error = row.getString("error");
        if (state == TaskState.RUNNING) {
            return lane + " is running";
        }
        if (row.getBoolean("paused")) {
            return lane + " is paused";
        }
        if (error != null) {
            return (state == TaskState.FAILED ? "FAILED: " : "") + error;
        }
        if (run.isEmpty()) {
            return "it waits for its turn in " + lane;
        }
        return Boolean.parseBoolean(run.get(1))
                ? "run '" + run.get(0) + "' is open"
                : "it waits for the rest of run '" + run.get(0) + "'";
    }
}
