package duet.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times workloads against their baselines in the same run. Arguments: engine, then workloads. */
final class Bench {
    private static final int ROUNDS = Integer.getInteger("duet.rounds", 3);

    private final BenchSite site;
    private final Installation duet;

    private Bench(BenchSite site) {
        this.site = site;
        this.duet = site.duet;
    }

    public static void main(String[] arguments) {
        Engine engine = Engine.valueOf(arguments[0].toUpperCase(Locale.ROOT));
        for (String workload : Arrays.asList(arguments).subList(1, arguments.length)) {
            try (BenchSite site = new BenchSite(SandboxOptions.of(engine))) {
                System.out.println("== " + workload + " on " + arguments[0]);
                new Bench(site).run(workload);
                System.out.println("peak memory: " + site.peakMemory());
            }
        }
    }

    private void run(String workload) {
        switch (workload) {
            case "big" -> fullCopy("big", () -> site.load("big"));
            case "many" -> fullCopy("many", () -> site.createSmallTables("many", 500, n -> 10 * n));
            case "night" -> night();
            case "small" -> small();
            case "catalog" -> catalog();
            case "leaves" -> leaves();
            default -> throw new IllegalArgumentException("no workload " + workload);
        }
    }

    private void fullCopy(String schema, Runnable create) {
        create.run();
        site.rest();
        report(
                "first copy, with the tables' creation and cold JVMs",
                "%.2f s".formatted(site.timeDuet(schema + ".%", true)));
        List<Double> toFloor = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            site.rest();
            double floor = site.timeFloor(schema + ".%");
            site.rest();
            double own = site.timeDuet(schema + ".%", true);
            report("round", "Duet %.2f s, floor %.2f s".formatted(own, floor));
            toFloor.add(own / floor);
        }
        report("median ratio to the floor", "%.2f".formatted(median(toFloor)));
        check(schema);
    }

    private void night() {
        site.load("night");
        site.timeDuet("night.%", true);
        site.load("night-etl");
        site.rest();
        double own = site.timeDuet("night.%", false);
        site.rest();
        double floor = site.timeFloor("night.%");
        report("ratio to the floor", "%.2f (Duet %.2f s, floor %.2f s)".formatted(own / floor, own, floor));
        check("night");
    }

    private void small() {
        site.createSmallTables("small", 1, n -> 1000);
        report("median of 41", "%.3f s".formatted(oneSmallTable("small.t1")));
        for (String command : List.of("status", "enqueue small.t1")) {
            ProcessBuilder launcher =
                    new ProcessBuilder("sh", "-c", "../bin/duet " + command + " --config " + duet.sandbox.configFile());
            report(
                    "duet " + command + ", with start-up",
                    "%.2f s"
                            .formatted(median(Stream.generate(() -> BenchSite.time(
                                            () -> Cli.run(launcher).ok()))
                                    .limit(7)
                                    .toList())));
        }
        duet.awaitDelivery();
        check("small");
    }

    private void catalog() {
        site.createSmallTables("few", 500, n -> 1000);
        site.timeDuet("few.%", true);
        site.rest();
        oneSmallTable("few.t1");
        double few = oneSmallTable("few.t1");
        for (Db db : List.of(duet.main(), duet.reserve().run("set default_transaction_read_only = off"))) {
            try (db) {
                db.run("create schema filler");
                IntStream.range(0, 495)
                        .forEach(hundred -> db.run(IntStream.range(100 * hundred, 100 * hundred + 100)
                                .mapToObj(n -> "create table filler.t" + n + " (id int, amount bigint, day date)")
                                .collect(joining(";"))));
            }
        }
        site.rest();
        double many = oneSmallTable("few.t1");
        report(
                "one small table among 50,000, to one among 500",
                "%.2f (%.3f s, %.3f s)".formatted(many / few, many, few));
    }

    private void leaves() {
        duet.onMain("create schema leaves; create table leaves.t (id int, k int) "
                + (duet.engine == Engine.GREENPLUM
                        ? "distributed by (id) partition by range (k) (start (0) end (5000) every (1))"
                        : "partition by list (k);"
                                + IntStream.range(0, 5000)
                                        .mapToObj(k ->
                                                "create table leaves.p%1$d partition of leaves.t for values in (%1$d)"
                                                        .formatted(k))
                                        .collect(joining(";"))));
        duet.onMain("insert into leaves.t select n, n % 5000 from generate_series(1, 50000) n");
        report("5,000 leaves, first copy", "%.1f s".formatted(site.timeDuet("leaves.t", true)));
        duet.onMain("insert into leaves.t values (0, 0)");
        report("one leaf changed", "%.1f s".formatted(site.timeDuet("leaves.t", false)));
        check("leaves");
    }

    private double oneSmallTable(String table) {
        Random random = new Random();
        return median(Stream.generate(() -> {
                    Unchecked.run(() -> Thread.sleep(random.nextInt(200)));
                    return site.timeDuet(table, true);
                })
                .limit(41)
                .toList());
    }

    private void check(String schema) {
        assertThat(Oracle.contents(duet.sandbox.reserve(), schema))
                .isEqualTo(Oracle.contents(duet.sandbox.main(), schema));
        String lastRun =
                "(select v.* from version v where requests && array(select id from request where run = (select run from request order by enqueued_at desc limit 1)))";
        report(
                "last run",
                duet.askState(
                        "select pg_size_pretty(sum((chunk ->> 'bytes')::bigint)) || ' on the link' from " + lastRun
                                + " v, jsonb_path_query(manifest::jsonb, '$.tables[*].parts[*].slices[*].chunks[*]') chunk where chunk ->> 'folder' = v.folder"));
        report(
                "longest job of each stage (the dump's is the time under lock)",
                duet.askState("select string_agg(lower(stage) || ' ' || round(seconds, 2) || ' s', ', ') from"
                        + " (select stage, max(extract(epoch from finished_at - started_at)) seconds from step where version in (select epoch || '.' || sequence from "
                        + lastRun + " v) group by 1) s"));
    }

    private static double median(List<Double> values) {
        return com.google.common.math.Quantiles.median().compute(values);
    }

    private static void report(String what, String value) {
        System.out.println(what + ": " + value);
    }
}
