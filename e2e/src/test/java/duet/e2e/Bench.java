package duet.e2e;

import static duet.e2e.BenchSite.median;
import static duet.e2e.BenchSite.report;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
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
            SandboxOptions options = SandboxOptions.of(engine).withSegments(2, workload.endsWith("unequal") ? 3 : 2);
            if (workload.equals("width")) {
                int hosts = Integer.getInteger("duet.hosts", 8);
                options = options.withSegments(hosts, hosts).withHosts(hosts);
            }
            try (BenchSite site = new BenchSite(options, workload.matches("link|distant"), workload.equals("watch"))) {
                System.out.println("== " + workload + " on " + arguments[0]);
                site.appendOptimized = workload.startsWith("ao-");
                new Bench(site).run(workload.replaceFirst("^ao-", ""));
                System.out.println("peak memory: " + site.peakMemory());
            }
        }
    }

    private void run(String workload) {
        switch (workload) {
            case "big", "wide", "text", "indexes", "skew", "rows" -> fullCopy(workload, () -> site.load(workload));
            case "unequal" -> fullCopy("wide", () -> site.load("wide"));
            case "many" -> fullCopy("many", () -> site.createSmallTables("many", 500, n -> 10 * n));
            case "owned" ->
                fullCopy("many", () -> {
                    site.createSmallTables("many", 500, n -> 10 * n);
                    duet.onMain("create role etl; "
                            + IntStream.rangeClosed(1, 500)
                                    .mapToObj(n -> "alter table many.t" + n + " owner to etl")
                                    .collect(joining(";")));
                    duet.duet("sync-schema").ok();
                });
            case "partitions" -> fullCopy("leaves", () -> createLeaves(1000, 1_000_000));
            case "pinned" ->
                fullCopy("big", () -> {
                    site.load("big");
                    site.pinSites();
                });
            case "churn" -> new ChurnBench(site, ROUNDS).run();
            case "churn-scale" -> new ChurnBench(site, ROUNDS).scale();
            case "churn-shapes" -> new ChurnBench(site, ROUNDS).shapes();
            case "watch" -> new VigilBench(site).watch();
            case "point" -> new VigilBench(site).point();
            case "width" -> new WidthBench(site).run();
            case "link" -> link();
            case "distant" -> distant();
            case "scale" -> scale();
            case "commands" -> commands();
            case "night" -> night();
            case "small" -> small();
            case "catalog" -> catalog();
            case "leaves" -> leaves();
            case "wide-leaves" -> wideLeaves();
            default -> throw new IllegalArgumentException("no workload " + workload);
        }
    }

    private void fullCopy(String schema, Runnable create) {
        create.run();
        site.rest();
        report("first copy, with the tables' creation and cold JVMs", "%.2f s", site.timeDuet(schema + ".%", true));
        Ratio toFloor = new Ratio();
        Ratio toRival = new Ratio();
        for (int round = 0; round < ROUNDS; round++) {
            site.change(schema + ".%");
            double floor = site.timeFloor(schema + ".%");
            site.rest();
            toFloor.add(site.timeDuet(schema + ".%", true), floor);
        }
        report("to the floor", "%s", toFloor);
        site.check(schema);
        if (duet.engine == Engine.POSTGRESQL) {
            Pgcopydb rival = new Pgcopydb(duet, schema);
            for (int round = 0; round < ROUNDS; round++) {
                double own = site.timeDuetFromScratch(schema);
                site.rest();
                toRival.add(own, rival.time());
            }
            report("into an empty standby and with ANALYZE, to pgcopydb", "%s", toRival);
            site.assertArrived(schema);
        }
    }

    private void night() {
        site.load("night");
        site.timeDuet("night.%", true);
        site.load("night-etl");
        site.rest();
        double own = site.timeDuet("night.%", false);
        site.rest();
        double floor = site.timeFloor("night.%");
        report("ratio to the floor", "%.2f (Duet %.2f s, floor %.2f s)", own / floor, own, floor);
        site.check("night");
    }

    private void small() {
        site.createSmallTables("small", 1, n -> 1000);
        report("median of 41", "%.3f s", site.timeOneSmallTable("small.t1", 41));
        site.check("small");
        for (String command : List.of("status", "enqueue small.t1")) {
            ProcessBuilder launcher =
                    new ProcessBuilder("sh", "-c", "../bin/duet " + command + " --config " + duet.sandbox.configFile());
            report(
                    "duet " + command + ", with start-up",
                    "%.2f s",
                    median(Stream.generate(
                                    () -> BenchSite.time(() -> Cli.run(launcher).ok()))
                            .limit(7)
                            .toList()));
        }
    }

    private void catalog() {
        site.createSmallTables("few", 500, n -> 1000);
        site.timeDuet("few.%", true);
        site.rest();
        site.timeOneSmallTable("few.t1", 41);
        double few = site.timeOneSmallTable("few.t1", 41);
        for (Db db : List.of(duet.main(), duet.reserve().run("set default_transaction_read_only = off"))) {
            try (db) {
                db.run("create schema filler");
                IntStream.range(0, 495)
                        .forEach(hundred -> db.run(IntStream.range(100 * hundred, 100 * hundred + 100)
                                .mapToObj(n ->
                                        "create table filler.t" + n + " (id int primary key, amount bigint, day date)")
                                .collect(joining(";"))));
            }
        }
        site.rest();
        double many = site.timeOneSmallTable("few.t1", 41);
        report("one small table among 50,000, to one among 500", "%.2f (%.3f s, %.3f s)", many / few, many, few);
        site.assertArrived("few");
        access();
    }

    /** With the tables' indexes, each site has 100,000 relations by now. */
    private void access() {
        duet.onMain("create role clerk");
        for (String change : List.of(
                "grant select on filler.t7 to clerk",
                "revoke select on filler.t7 from clerk",
                "grant select on filler.t8 to clerk")) {
            String rights =
                    "select array_agg(relacl::text order by relname) from pg_class where relname in ('t7', 't8')";
            duet.onMain(change);
            report(
                    change,
                    "%.1f s",
                    BenchSite.time(() -> duet.eventually(
                            () -> assertThat(duet.askReserve(rights)).isEqualTo(duet.askMain(rights)))));
        }
        report("the primary's share of one core while nothing changes", "%.1f%%", 100 * site.idleShareOfPrimary());
    }

    private void createLeaves(int leaves, int rows) {
        duet.onMain("create schema leaves");
        BenchSite.createLeaves(duet, "leaves.t", leaves, 0, site.storage());
        duet.onMain("insert into leaves.t select n, n % " + leaves + " from generate_series(1, " + rows + ") n");
    }

    private void leaves() {
        createLeaves(5000, 50_000);
        report("5,000 leaves, first copy", "%.1f s", site.timeDuet("leaves.t", true));
        duet.onMain("insert into leaves.t values (0, 0)");
        report("one leaf changed", "%.1f s", site.timeDuet("leaves.t", false));
        site.check("leaves");
    }

    private void wideLeaves() {
        duet.onMain("create schema several; create schema one");
        IntStream.range(0, 40).forEach(n -> BenchSite.createLeaves(duet, "several.t" + n, 50, 397));
        report("40 tables of 50 leaves and 400 columns", "%.1f s", site.timeDuet("several.%", true));
        BenchSite.createLeaves(duet, "one.t", 2000, 397);
        report("one of 2,000 such leaves", "%.1f s", site.timeDuet("one.t", true));
        report("duet verify", "%.1f s", BenchSite.time(() -> duet.duet("verify").ok()));
        site.assertArrived("one");
    }

    private void link() {
        long cap = 12_500_000;
        site.createSmallTables("many", 500, n -> 10 * n);
        site.load("big");
        site.timeDuet("many.%", true);
        Ratio distance = new Ratio();
        for (int round = 0; round < ROUNDS; round++) {
            duet.wiring.link.delayEachWayBy(Duration.ZERO);
            double near = refresh("many");
            duet.wiring.link.delayEachWayBy(Duration.ofMillis(25));
            distance.add(refresh("many"), near);
        }
        report("500 small tables, to the same without the delay", "%s", distance);

        site.assertArrived("many");
        site.rest();

        duet.wiring.link.slowTo(cap);
        long before = duet.wiring.link.carried();
        double seconds = site.timeDuet("big.%", true);
        double sending = Double.parseDouble(
                duet.askState(
                        "select extract(epoch from max(finished_at) - min(started_at)) from step"
                                + " where tables = '{big.lineitem}' and stage in ('BACKUP', 'TRANSPORT') and outcome = 'DONE'"));
        report(
                "share of the cap that a large table fills, from the start of its dump to its arrival",
                "%.2f (%.1f s, and %.1f s to the commit)",
                (duet.wiring.link.carried() - before) / sending / cap,
                sending,
                seconds);
        site.check("big");
    }

    private void distant() {
        site.createSmallTables("small", 1, n -> 1000);
        double near = site.timeOneSmallTable("small.t1", 21);
        duet.wiring.link.delayEachWayBy(Duration.ofMillis(25));
        double far = site.timeOneSmallTable("small.t1", 11);
        report(
                "one small table over 50 ms round trips",
                "%.0f round trips (%.2f s, and %.2f s without)",
                (far - near) / 0.05,
                far,
                near);
        site.assertArrived("small");
    }

    private void scale() {
        for (int times : List.of(1, 10)) {
            duet.onMain(site.script("big")
                    .replaceAll("\\bbig\\b", "rows" + times)
                    .replace("4000000", "" + 400_000 * times));
            site.createSmallTables("tables" + times, 200 * times, n -> 1000);
        }
        for (String what : List.of("rows", "tables")) {
            site.timeDuet(what + "1%", true);
            Ratio growth = new Ratio();
            for (int round = 0; round < ROUNDS; round++) {
                growth.add(refresh(what + 10), refresh(what + 1));
            }
            report("ten times the " + what, "%s", growth);
            site.assertArrived(what + 1);
            site.assertArrived(what + 10);
        }
    }

    private double refresh(String schema) {
        site.change(schema + ".%");
        return site.timeDuet(schema + ".%", true);
    }

    private void commands() {
        site.createSmallTables("many", 500, n -> 10 * n);
        site.load("wide");
        site.timeDuet("many.%", true);
        site.timeDuet("wide.%", true);
        site.rest();
        double floor = site.timeFloor("many.%") + site.timeFloor("wide.%");
        for (String command : List.of("verify", "reconcile", "sync-schema")) {
            double seconds = BenchSite.time(() -> duet.duet(command).ok());
            report("duet " + command + ", to the floor", "%.2f (%.2f s, %.2f s)", seconds / floor, seconds, floor);
        }
    }
}
