package duet.e2e;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.math.Quantiles;
import duet.model.TextFiles;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import duet.sandbox.ServerProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An installation with default settings, and the ways of timing a copy between its sites. */
final class BenchSite implements AutoCloseable {
    private static final String LAST_RUN =
            "(select v.* from version v where requests && array(select id from request where run = (select run from request order by enqueued_at desc limit 1)))";

    /** Tables are still watched. A copy that Duet began by itself would do a timed one's work, or run beside a baseline. */
    private static final String ONLY_WHAT_IS_ENQUEUED = "policies: [{tables: ['*.*'], watch: never}]\n";

    final Installation duet;

    /** Whether the workloads that make heap tables are to make compressed column tables. */
    boolean appendOptimized;

    BenchSite(SandboxOptions options) {
        this(options, false, false);
    }

    /** If {@code distant}, all that goes to the standby passes the link, the controller's own sessions too. */
    BenchSite(SandboxOptions options, boolean distant, boolean watching) {
        duet = new Installation(options, distant);
        duet.configure(config -> config.replace(Installation.QUICK, watching ? "" : ONLY_WHAT_IS_ENQUEUED)
                .replace("  reserve:\n", "  reserve:\n    controller_uses_jump_hosts: " + distant + "\n"));
        duet.startController(
                Map.of("_JAVA_OPTIONS", "-XX:TieredStopAtLevel=4 " + System.getProperty("duet.controller", "")));
        duet.onMain("create table warm as select generate_series(1, 100) id");
        duet.replicate("public.warm");
    }

    void load(String workload) {
        duet.onMain(script(workload));
    }

    String script(String workload) {
        return duet.dialect(TextFiles.resource(BenchSite.class, "/workloads/" + workload + ".sql")
                .replace("${storage}", storage()));
    }

    String storage() {
        return appendOptimized ? "with (appendonly = true, orientation = column, compresstype = zstd)" : "";
    }

    void createSmallTables(String schema, int count, IntUnaryOperator rows) {
        try (Db db = duet.main().run("create schema " + schema)) {
            for (List<Integer> some :
                    Iterables.partition(IntStream.rangeClosed(1, count).boxed().toList(), 100)) {
                db.run(some.stream()
                        .map(n -> "create table " + schema + ".t" + n
                                + " as select n as id, md5(n::text) as code, 1.25 * n as amount,"
                                + " date '2026-01-01' + n % 365 as day from generate_series(1, " + rows.applyAsInt(n)
                                + ") n")
                        .collect(joining(";")));
            }
        }
    }

    /** Seconds from the enqueue of the tables that are like a pattern to the standby's last commit. */
    double timeDuet(String pattern, boolean full) {
        try (Db main = duet.main();
                Db state = new Db(duet.sandbox.state()).run("set search_path = duet_state")) {
            List<String> tables = tables(main, pattern, true);
            String run = UUID.randomUUID().toString();
            String enqueue = "insert into duet.queue (table_name, run, full_copy) values "
                    + tables.stream()
                            .map(table -> "('" + table + "', '" + run + "', " + full + ")")
                            .collect(joining(", "));
            String arrived = "select exists (select from request where run = '" + run
                    + "') and not exists (select from need where destination = 'reserve')";
            double seconds = time(() -> {
                main.run(enqueue);
                for (long start = System.nanoTime(); !state.one(arrived).equals("t"); ) {
                    Unchecked.run(() -> Thread.sleep(5 + Math.min(20, (System.nanoTime() - start) / 100_000_000)));
                }
            });
            duet.awaitDelivery();
            return seconds;
        }
    }

    /** Bare COPY of every table to files and back into empty tables on the standby, from one session on each site. */
    double timeFloor(String pattern) {
        Path folder = duet.sandbox.dir().resolve("floor");
        Unchecked.run(() -> Files.setOwner(Files.createDirectory(folder), Files.getOwner(duet.sandbox.archive())));
        try (Db main = duet.main();
                Db reserve = duet.reserve()
                        .run("set default_transaction_read_only = off")
                        .run("create schema floor")) {
            List<String> tables = tables(main, pattern, false);
            main.run("set extra_float_digits = 3");
            reserve.run(duet.dialect("[[set gp_autostats_mode = none;]] select 1"));
            UnaryOperator<String> twin = table -> "floor." + table.replace('.', '_');
            // Between unequal sites, a bare COPY has to go through the coordinators.
            String width = "select count(*) from gp_segment_configuration";
            boolean onSegment =
                    duet.engine == Engine.GREENPLUM && main.one(width).equals(reserve.one(width));
            UnaryOperator<String> file =
                    table -> "'" + folder.resolve(table) + (onSegment ? "<SEGID>' on segment" : "'");
            tables.forEach(table -> reserve.run("create table " + twin.apply(table) + " (like " + table
                    + " including indexes) " + storageOf(reserve, table)));
            double seconds = time(() -> {
                tables.forEach(table -> main.run("copy " + table + " to " + file.apply(table)));
                tables.forEach(table -> reserve.run("copy " + twin.apply(table) + " from " + file.apply(table)));
            });
            reserve.run("drop schema floor cascade");
            return seconds;
        } finally {
            Unchecked.run(() -> MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE));
        }
    }

    /** Deletes a few rows of each table, so that only a real copy makes the sites agree again, and then rests. */
    void change(String pattern) {
        try (Db main = duet.main()) {
            for (String table : tables(main, pattern, true)) {
                String key = main.one(
                        "select attname from pg_attribute where attnum = 1 and attrelid = '" + table + "'::regclass");
                main.run("delete from %1$s where %2$s = (select max(%2$s) from %1$s)".formatted(table, key));
            }
        }
        rest();
    }

    /** The work that pgcopydb does: creating the tables on the standby, filling them and analyzing them. */
    double timeDuetFromScratch(String schema) {
        String tables;
        try (Db main = duet.main()) {
            tables = String.join(", ", tables(main, schema + ".%", true));
        }
        duet.onReserve("drop table " + tables);
        rest();
        return timeDuet(schema + ".%", true) + time(() -> duet.onReserve("analyze " + tables));
    }

    /** Gives each site, with its agents and its jump host, a core of its own. */
    void pinSites() {
        for (ServerProcess server : duet.sandbox.servers()) {
            if (!server.name().equals("state")) {
                server.processes()
                        .forEach(process -> Cli.run(new ProcessBuilder(
                                "taskset", "-apc", server.name().contains("main") ? "0" : "1", "" + process.pid())));
            }
        }
    }

    /** The processor time that the primary's processes take in a minute without requests. */
    double idleShareOfPrimary() {
        Supplier<Map<Long, Long>> millis = () -> duet.sandbox.servers().stream()
                .filter(server -> server.name().matches("main.*"))
                .flatMap(server -> server.processes().stream())
                .distinct()
                .collect(toMap(
                        ProcessHandle::pid,
                        process -> process.info()
                                .totalCpuDuration()
                                .orElse(Duration.ZERO)
                                .toMillis()));
        Map<Long, Long> before = millis.get();
        Unchecked.run(() -> Thread.sleep(60_000));
        return millis.get().entrySet().stream()
                        .mapToLong(process -> process.getValue() - before.getOrDefault(process.getKey(), 0L))
                        .sum()
                / 60_000.0;
    }

    /** The median of many copies, each begun at a random point between two polls. */
    double timeOneSmallTable(String table, int times) {
        change(table);
        Random random = new Random();
        return median(Stream.generate(() -> {
                    Unchecked.run(() -> Thread.sleep(random.nextInt(200)));
                    return timeDuet(table, true);
                })
                .limit(times)
                .toList());
    }

    static double median(List<Double> values) {
        return Quantiles.median().compute(values);
    }

    static void report(String what, String format, Object... values) {
        System.out.println(what + ": " + format.formatted(values));
    }

    /** Lets the ANALYZE and VACUUM that follow a load finish, and both sites write their checkpoints. */
    void rest() {
        await().atMost(Duration.ofMinutes(20))
                .until(() ->
                        duet.askReserve("select count(*) from duet.follow_ups").equals("0")
                                && duet.askReserve(
                                                "select count(*) from pg_stat_activity where state = 'active' and query ~ '^(vacuum )?analyze'")
                                        .equals("0"));
        duet.onMain("checkpoint");
        duet.onReserve("checkpoint");
    }

    /** The most memory that the controller, or any one agent, has had resident. */
    String peakMemory() {
        ToLongFunction<ProcessHandle> peak = process ->
                Unchecked.get(() -> Long.parseLong(Files.readString(Path.of("/proc", "" + process.pid(), "status"))
                                .replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1"))
                        >> 10);
        return "controller " + peak.applyAsLong(duet.controller().toHandle()) + " MB, agent "
                + Stream.of(duet.sandbox.main(), duet.sandbox.reserve())
                        .flatMap(site -> Leftovers.processes(site, "/agent/").stream())
                        .mapToLong(peak)
                        .max()
                        .orElse(0)
                + " MB";
    }

    static double time(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }

    @Override
    public void close() {
        duet.close();
    }

    private String storageOf(Db site, String table) {
        return site.one(
                "select coalesce('with (' || array_to_string(reloptions, ', ') || ')', '') from pg_class where oid = '"
                        + table + "'::regclass");
    }

    private List<String> tables(Db main, String pattern, boolean roots) {
        String isLeaf = duet.engine == Engine.GREENPLUM
                ? "oid in (select parchildrelid from pg_partition_rule)"
                : "relispartition";
        return main.rows(
                "select name from (select (select nspname from pg_namespace where oid = relnamespace) || '.' || relname as name from pg_class"
                        + " where relkind in ('r', 'p') and not " + (roots ? isLeaf : "relhassubclass")
                        + ") t where name like '" + pattern + "' order by 1");
    }

    /** With a row in each leaf. */
    static void createLeaves(Installation duet, String table, int leaves, int moreColumns) {
        createLeaves(duet, table, leaves, moreColumns, "");
    }

    static void createLeaves(Installation duet, String table, int leaves, int moreColumns, String storage) {
        try (Db db = duet.main()) {
            db.run("create table " + table + " (id int, k int, filler text"
                    + IntStream.range(0, moreColumns)
                            .mapToObj(n -> ", column_" + n + " int")
                            .collect(joining()) + ") "
                    + (duet.engine == Engine.GREENPLUM
                            ? storage + " distributed by (id) partition by range (k) (start (0) end (" + leaves
                                    + ") every (1))"
                            : "partition by list (k)"));
            if (duet.engine == Engine.POSTGRESQL) {
                db.run(IntStream.range(0, leaves)
                        .mapToObj(k ->
                                "create table %1$s_%2$d partition of %1$s for values in (%2$d)".formatted(table, k))
                        .collect(joining(";")));
            }
            db.run("insert into " + table + " (id, k) select n, n from generate_series(0, " + (leaves - 1) + ") n");
        }
    }

    void assertArrived(String schema) {
        assertThat(Oracle.contents(duet.sandbox.reserve(), schema))
                .isEqualTo(Oracle.contents(duet.sandbox.main(), schema));
    }

    void check(String schema) {
        assertArrived(schema);
        report("last run", "%.1f MB sent", lastRunsBytes() / 1048576.0);
        report(
                "longest job of each stage (the dump's is the time under lock)",
                duet.askState("select string_agg(lower(stage) || ' ' || round(seconds, 2) || ' s', ', ') from"
                        + " (select stage, max(extract(epoch from finished_at - started_at)) seconds from step where version in (select epoch || '.' || sequence from "
                        + LAST_RUN + " v) group by 1) s"));
    }

    /** What the versions of the last timed copy have sent to each destination, with their manifests. */
    long lastRunsBytes() {
        return Long.parseLong(duet.askState(
                "select sum(octet_length(manifest) + (select coalesce(sum((chunk ->> 'bytes')::bigint), 0)"
                        + " from jsonb_path_query(manifest::jsonb, '$.tables[*].parts[*].slices[*].chunks[*]') chunk where chunk ->> 'folder' = v.folder))"
                        + " from " + LAST_RUN + " v"));
    }
}
