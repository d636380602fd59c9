package duet.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import duet.config.Config;
import duet.model.TableName;
import duet.schedule.Stage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Reads the status and the history. */
public final class Reports {
    private static final int MOST_PROBLEMS = 50;
    private static final String STAGE = """
            select *
            from (select count(*) filter (where state = 'WAITING') as waiting, count(*) filter (where state = 'RUNNING') as running,
                         count(*) filter (where state <> 'FAILED' and error is not null) as retrying,
                         count(*) filter (where state = 'FAILED') as failed,
                         (select count(distinct job) from task where state = 'RUNNING' and stage = :stage) as busy,
                         extract(epoch from now() - min(ready_at) filter (where state = 'WAITING')) as oldest
                  from task where stage = :stage) open,
                 (select extract(epoch from avg(started_at - ready_at)) as wait, extract(epoch from avg(finished_at - started_at)) as duration
                  from (select * from step where stage = :stage and outcome = 'DONE' order by id desc limit 10) s) recent
            left join total on total.stage = :stage""";

    private final StateDatabase state;

    /** One attempt at one stage, or what became of a task instead. */
    public record Step(
            Instant finishedAt,
            List<String> tables,
            Stage stage,
            String destination,
            @Nullable String version,
            String outcome,
            long rows,
            long bytes,
            double waitSeconds,
            double durationSeconds,
            @Nullable String message) {}

    public Reports(StateDatabase state) {
        this.state = state;
    }

    public Status status(Config config) {
        return state.read(db -> {
            Status.Leader leader = leader(db, config.timeouts().silence());
            List<Status.Destination> destinations = new ArrayList<>();
            config.sites().keySet().stream()
                    .filter(site -> !site.equals(requireNonNullElse(leader.primary(), config.firstPrimary())))
                    .forEach(site -> destinations.add(
                            destination(db, site, isFormerPrimary(db, site) ? "former primary" : "standby")));
            config.archives()
                    .byName()
                    .keySet()
                    .forEach(archive -> destinations.add(destination(db, archive, "archive")));
            return new Status(
                    leader,
                    destinations,
                    Arrays.stream(Stage.values()).map(stage -> stage(db, stage)).toList(),
                    problems(db),
                    notices(db));
        });
    }

    public boolean controllerRuns(Duration patience) {
        return state.read(db -> leader(db, patience).running());
    }

    /** The last steps, oldest first, of one table or of all. */
    public List<Step> history(Optional<TableName> table, int most) {
        return Lists.reverse(state.read(db -> db.createQuery("""
                select *, extract(epoch from started_at - ready_at) as wait, extract(epoch from finished_at - started_at) as duration
                from step where tables @> :tables or cardinality(:tables) = 0 order by id desc limit :most""")
                .bindArray("tables", TableName.class, table.stream().toList())
                .bind("most", most)
                .map((row, context) -> new Step(
                        requireNonNull(Columns.instant(row, "finished_at")),
                        Columns.texts(row, "tables"),
                        Stage.valueOf(row.getString("stage")),
                        row.getString("destination"),
                        row.getString("version"),
                        row.getString("outcome").equals("WAITING")
                                ? "error"
                                : Ascii.toLowerCase(row.getString("outcome")),
                        row.getLong("row_count"),
                        row.getLong("bytes"),
                        Math.max(0, row.getDouble("wait")),
                        row.getDouble("duration"),
                        row.getString("message")))
                .list()));
    }

    private static boolean isFormerPrimary(Handle db, String site) {
        return db.select("select exists (select from notice where subject = ?)", Status.FORMER_PRIMARY + site)
                .mapTo(Boolean.class)
                .one();
    }

    private static Status.Leader leader(Handle db, Duration patience) {
        return db.select(
                        "select *, run is not null and heartbeat_at > now() - ? * interval '1 ms' as running from controller",
                        patience.toMillis())
                .map((row, context) -> new Status.Leader(
                        row.getBoolean("running"),
                        row.getString("host"),
                        row.getLong("pid"),
                        Columns.instant(row, "heartbeat_at"),
                        Columns.instant(row, "polled_at"),
                        row.getString("primary_site"),
                        row.getLong("epoch")))
                .one();
    }

    private static Status.Destination destination(Handle db, String name, String kind) {
        return db.select(
                        "select count(*), extract(epoch from now() - min(enqueued_at)), (select bytes from archive_size where archive = ?) from need where destination = ?",
                        name,
                        name)
                .map((row, context) -> new Status.Destination(
                        name, kind, row.getLong(1), Math.max(0, row.getDouble(2)), row.getObject(3, Long.class)))
                .one();
    }

    private static Status.StageLoad stage(Handle db, Stage stage) {
        return db.createQuery(STAGE)
                .bind("stage", stage.name())
                .map((row, context) -> new Status.StageLoad(
                        stage,
                        row.getLong("waiting"),
                        row.getLong("running"),
                        row.getLong("retrying"),
                        row.getLong("failed"),
                        row.getLong("objects"),
                        row.getLong("bytes"),
                        row.getLong("busy"),
                        Math.max(0, row.getDouble("oldest")),
                        Math.max(0, row.getDouble("wait")),
                        row.getDouble("duration")))
                .one();
    }

    private static List<Status.Trouble> problems(Handle db) {
        return db.select("""
                select *, coalesce(problem_since, ready_at) as troubled_at from task where error is not null
                order by state = 'FAILED' desc, troubled_at limit ?""", MOST_PROBLEMS)
                .map((row, context) -> new Status.Trouble(
                        Columns.texts(row, "tables"),
                        Stage.valueOf(row.getString("stage")),
                        row.getString("destination"),
                        row.getString("state").equals("FAILED"),
                        requireNonNull(Columns.instant(row, "troubled_at")),
                        row.getString("error")))
                .list();
    }

    private static List<Status.Notice> notices(Handle db) {
        return db.select("select * from notice order by since desc limit ?", MOST_PROBLEMS)
                .map((row, context) -> new Status.Notice(
                        row.getString("subject"),
                        row.getString("message"),
                        requireNonNull(Columns.instant(row, "since"))))
                .list();
    }
}
