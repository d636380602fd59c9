package duet.controller;

import com.google.common.base.Preconditions;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import duet.backup.Backup;
import duet.config.Policies;
import duet.model.Drop;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.Request;
import duet.model.Source;
import duet.model.TableName;
import duet.model.VersionId;
import duet.sandbox.Cluster;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.schedule.Batch;
import duet.schedule.Lane;
import duet.schedule.Planner;
import duet.schedule.PooledLane;
import duet.schedule.RetryPolicy;
import duet.schedule.Task;
import duet.schedule.Verdict;
import duet.state.DumpOrders;
import duet.state.Leadership;
import duet.state.Migrations;
import duet.state.Requests;
import duet.state.StateDatabase;
import duet.state.Tasks;
import duet.state.Versions;
import duet.warehouse.Database;
import duet.warehouse.Session;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;

/** A leading controller without sites: an empty state in a real PostgreSQL, and the classes that schedule by it. */
final class StateRig implements AutoCloseable {
    static final String PRIMARY = "main";
    static final String STANDBY = "reserve";
    static final String ARCHIVE = "vault";
    static final List<String> DESTINATIONS = List.of(STANDBY, ARCHIVE);
    static final List<Lane> LANES = Lane.all(List.of(STANDBY), List.of(ARCHIVE));
    static final RetryPolicy RETRIES = new RetryPolicy(4, Duration.ofSeconds(1), Duration.ofMinutes(1));
    static final Duration SILENCE = Duration.ofMinutes(5);
    static final Database DATABASE = start();

    private static final Setbacks.Remedies NO_SITES = new Setbacks.Remedies() {
        @Override
        public Verdict reconsider(Task task, String destination, Problem problem, Verdict verdict) {
            return verdict;
        }

        @Override
        public void supplyPrerequisites(String standby, List<Task> loads) {}
    };

    final SetClock clock = new SetClock();
    StateDatabase state;
    Leadership leadership;
    private String process = "first";
    private long sequence;

    StateRig() {
        this("");
    }

    /** Starts from the state that a script makes, in the place of an empty one. */
    StateRig(String script) {
        sql("drop schema if exists duet_state cascade");
        if (!script.isEmpty()) {
            Flyway.configure()
                    .dataSource(DATABASE.dataSource("test"))
                    .schemas("duet_state")
                    .locations("classpath:duet/state")
                    .target("5")
                    .load()
                    .migrate();
            sql(script);
        }
        Migrations.apply(DATABASE);
        lead();
    }

    static void sql(String script) {
        try (Session session = DATABASE.connect("test")) {
            session.execute("set search_path = duet_state; " + script);
        }
    }

    static void await(BooleanSupplier condition) {
        Stopwatch waited = Stopwatch.createStarted();
        while (!condition.getAsBoolean()) {
            Preconditions.checkState(waited.elapsed().toMinutes() < 1, "waited in vain");
            LockSupport.parkNanos(1_000_000);
        }
    }

    /** The process ends without a word, and another leads. */
    void kill() {
        process = UUID.randomUUID().toString();
        loseTheDatabase();
    }

    /** The process lives on, and leads again. */
    void loseTheDatabase() {
        state.close();
        lead();
    }

    void stopCleanly() {
        leadership.close();
        kill();
    }

    /** What a term does last before it starts jobs. */
    void freeOldJobs() {
        setbacks().recordLastControllersDeath();
        tasks().releaseAllBut(List.of());
    }

    Requests.Admission request(List<TableName> tables) {
        return new Requests.Admission(
                new Request(
                        UUID.randomUUID(),
                        Lists.transform(tables, TableName::toString),
                        false,
                        null,
                        "etl",
                        clock.instant(),
                        0,
                        false),
                tables,
                false,
                DESTINATIONS,
                new Policies.Treatment(Policies.COMMON_POOL, Duration.ZERO, Duration.ofHours(1)),
                1L,
                null);
    }

    void enqueue(TableName... tables) {
        new Requests(state)
                .admit(Stream.of(tables).map(table -> request(List.of(table))).toList(), 1);
    }

    Map<JobId, Batch> claim(Lane lane, int slots) {
        PooledLane pooled = new PooledLane(lane, Policies.COMMON_POOL);
        return tasks().lanesWithWork(List.of(pooled)).isEmpty() ? Map.of() : tasks().claim(pooled, slots, slots, null);
    }

    /** One for each unit. They name their tables as dropped, which takes no definitions and no chunks. */
    List<Manifest> manifestsOf(JobId job, Batch batch) {
        return new DumpOrders(state)
                .of(batch, 1, Duration.ZERO, table -> true).stream()
                        .map(order -> new Manifest(
                                new Folder(new VersionId(1, ++sequence), job),
                                new Source(PRIMARY, clock.instant(), 0, "UTF8", List.of()),
                                order.requests(),
                                List.of(),
                                order.copies().stream()
                                        .map(table -> new Drop(table, "etl"))
                                        .toList(),
                                List.of(),
                                order.missed(),
                                order.runs()))
                        .toList();
    }

    long lastSequence() {
        return sequence;
    }

    Versions versions() {
        return new Versions(state, List.of(ARCHIVE));
    }

    Setbacks setbacks() {
        return new Setbacks(state, RETRIES, NO_SITES);
    }

    @Override
    public void close() {
        leadership.close();
        state.close();
    }

    private Tasks tasks() {
        return new Tasks(state, new Planner(Backup.BATCH_BYTES));
    }

    private void lead() {
        String run = JobId.random().value();
        state = new StateDatabase(DATABASE, Leadership.APPLICATION + run, run, clock);
        leadership = new Leadership(state, run, process);
        await(() -> leadership.tryToLead(SILENCE));
    }

    private static Database start() {
        Endpoint at = Cluster.start(Engine.POSTGRESQL).endpoint();
        return new Database(
                "the state database", at.host(), at.port(), at.database(), at.user(), at.password(), Map.of());
    }
}
