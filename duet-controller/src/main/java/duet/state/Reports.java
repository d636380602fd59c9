package duet.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Sets;
import duet.config.Config;
import duet.model.Stage;
import duet.state.Status.Destination.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Reads the status. */
public final class Reports {
    private static final int MOST_PROBLEMS = 50;
    private static final int MOST_HOLDUPS = 5;
    private static final String STAGE = """
            select *
            from (select count(*) filter (where state = 'WAITING') as waiting, count(*) filter (where state = 'RUNNING') as running,
                         count(*) filter (where state <> 'FAILED' and error is not null) as retrying,
                         count(*) filter (where state = 'FAILED') as failed,
                         (select count(distinct job) from task where state = 'RUNNING' and stage = :stage) as busy,
                         extract(epoch from state_now() - min(ready_at) filter (where state = 'WAITING')) as oldest
                  from task where stage = :stage) open,
                 (select extract(epoch from avg(started_at - ready_at)) as wait, extract(epoch from avg(finished_at - started_at)) as duration
                  from (select * from step where stage = :stage and outcome = 'DONE' order by id desc limit 10) s) recent
            left join total on total.stage = :stage""";

    private static final String DESTINATION = """
            select pending, tables, requests.overdue + changes.overdue as overdue, case when not blocked then eta end as eta,
                   extract(epoch from state_now() - least(requests.since, changes.since, (
                     select min(opened_at) from run where closed_at is null and :stage = 'RESTORE'))) as lag,
                   (select bytes from archive_size where archive = :name)
            from (select count(*) as pending, count(*) filter (where due_at < state_now()) as overdue, min(enqueued_at) as since,
                         count(distinct task) * (
                           select extract(epoch from state_now() - min(started_at))::float8 / count(*)
                           from (select * from step where stage = :stage and outcome = 'DONE' order by id desc limit 1000) recent
                           where destination = :name and finished_at > state_now() - interval '5 min') as eta
                  from need where destination = :name) requests,
                 (select count(*) as tables, count(*) filter (where since + lag_target < state_now()) as overdue, min(since) as since
                  from at_risk where destination = :name and counts_from <= state_now()) changes,
                 (select exists (select from pause where destination in ('', :name))
                      or exists (select from task where error is not null and destination in ('', :name))
                      or exists (select from run where closed_at is null and :stage = 'RESTORE') as blocked) ways""";

    private static final String ASSURANCE = """
            select min(swept_at) as swept_at, count(*) filter (where swept_at is null) as unswept,
                   array(select table_name from unprotected where due_at < state_now() order by 1 limit 1000) as unprotected
            from watched where since is null""";

    private static final String JOBS = """
            select tables, stage, destination, seconds,
                   (select (array_agg(extract(epoch from finished_at - started_at)::float8 order by id desc))[1]
                    from (select * from step where tables @> array[j.tables[1]] offset 0) s
                    where (s.stage, s.destination, s.outcome) = (j.stage, j.destination, 'DONE') and bytes > 0) as usual
            from (select array_agg(distinct name) as tables, stage, destination, extract(epoch from state_now() - min(started_at)) as seconds
                  from task, unnest(tables) name where state = 'RUNNING' group by job, stage, destination) j
            order by seconds desc""";

    private final StateDatabase state;

    public Reports(StateDatabase state) {
        this.state = state;
    }

    public Status status(Config config) {
        return state.read(db -> {
            Map<String, Long> readings = Readings.all(db);
            Status.Leader leader = leader(db, config.timeouts().silence(), readings);
            Set<String> former = SiteRoles.formerPrimaries(db);
            List<Status.Destination> destinations = new ArrayList<>();
            config.sites().keySet().stream()
                    .filter(site -> !site.equals(requireNonNullElse(leader.primary(), config.firstPrimary())))
                    .forEach(site -> destinations.add(destination(
                            db, site, former.contains(site) ? Kind.FORMER_PRIMARY : Kind.STANDBY, readings, leader)));
            config.archives()
                    .names()
                    .forEach(archive -> destinations.add(destination(db, archive, Kind.ARCHIVE, readings, leader)));
            return new Status(
                    leader,
                    destinations,
                    Arrays.stream(Stage.values()).map(stage -> stage(db, stage)).toList(),
                    jobs(db),
                    Pauses.all(db),
                    Readings.spools(db, Sets.difference(config.sites().keySet(), former)),
                    problems(db),
                    Notices.newest(db, MOST_PROBLEMS),
                    db.select("select count(distinct name) from task, unnest(tables) name where state = 'FAILED'")
                            .mapTo(Long.class)
                            .one(),
                    readings.containsKey(Readings.COUNTED_AT)
                            ? db.select("select count(*) from unprotected")
                                    .mapTo(Long.class)
                                    .one()
                            : null,
                    readings.getOrDefault(Readings.SKIPPED_BYTES, 0L),
                    assurance(db, readings),
                    Runs.all(db),
                    Readings.unprotectedDatabases(db));
        });
    }

    public Status.Leader leader(Duration patience) {
        return state.read(db -> leader(db, patience, Readings.all(db)));
    }

    private static Status.Leader leader(Handle db, Duration patience, Map<String, Long> readings) {
        return db.select(
                        "select *, run is not null and heartbeat_at > now() - ? * interval '1 ms' and "
                                + Leadership.isHeld() + " as running from controller",
                        patience.toMillis())
                .map((row, context) -> new Status.Leader(
                        row.getBoolean("running"),
                        row.getString("host"),
                        row.getLong("pid"),
                        Columns.instant(row, "heartbeat_at"),
                        Columns.instant(row, "polled_at"),
                        row.getString("primary_site"),
                        row.getLong("epoch"),
                        timeOf(readings.get(Readings.PROMOTED_AT))))
                .one();
    }

    private static Status.Destination destination(
            Handle db, String name, Kind kind, Map<String, Long> readings, Status.Leader leader) {
        List<Status.Holdup> holdups = Holdups.of(db, name, Optional.empty(), MOST_HOLDUPS);
        return db.createQuery(DESTINATION)
                .bind("name", name)
                .bind("stage", kind == Kind.ARCHIVE ? "ARCHIVE" : "RESTORE")
                .map((row, context) -> new Status.Destination(
                        name,
                        kind,
                        row.getLong("pending"),
                        row.getLong("tables"),
                        row.getLong("overdue"),
                        Math.max(0, row.getDouble("lag")),
                        row.getLong("pending") == 0 || !leader.running() ? null : row.getObject("eta", Double.class),
                        row.getObject("bytes", Long.class),
                        timeOf(readings.get(Readings.POINT_AT + name)),
                        holdups))
                .one();
    }

    private static Status.Assurance assurance(Handle db, Map<String, Long> readings) {
        return db.createQuery(ASSURANCE)
                .map((row, context) -> new Status.Assurance(
                        timeOf(readings.get(Readings.LOOKED_AT)),
                        Columns.instant(row, "swept_at"),
                        row.getLong("unswept"),
                        timeOf(readings.get(Readings.VERIFIED_AT)),
                        timeOf(readings.get(Readings.DRILLED_AT)),
                        Columns.texts(row, "unprotected")))
                .one();
    }

    private static @Nullable Instant timeOf(@Nullable Long reading) {
        return reading == null ? null : Instant.ofEpochSecond(reading);
    }

    private static List<Status.Running> jobs(Handle db) {
        return db.createQuery(JOBS)
                .map((row, context) -> new Status.Running(
                        Columns.texts(row, "tables"),
                        Stage.valueOf(row.getString("stage")),
                        row.getString("destination"),
                        Math.max(0, row.getDouble("seconds")),
                        row.getObject("usual", Double.class)))
                .list();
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
}
