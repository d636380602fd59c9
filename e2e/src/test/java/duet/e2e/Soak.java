package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Seeded random ETL, readers and faults. Arguments: engine, seconds, and optionally a seed. */
final class Soak {
    private final Installation duet;
    private final long seed;
    private final Map<String, Integer> counts = new ConcurrentSkipListMap<>();
    private final Queue<String> broken = new ConcurrentLinkedQueue<>();
    private volatile boolean over;

    Soak(Installation duet, long seed) {
        this.duet = duet;
        this.seed = seed;
    }

    public static void main(String[] arguments) {
        Engine engine = Engine.valueOf(arguments[0].toUpperCase(Locale.ROOT));
        long seed = arguments.length > 2 ? Long.parseLong(arguments[2]) : new Random().nextInt(1_000_000);
        System.out.println("Replay with: bin/soak " + arguments[0] + " " + arguments[1] + " " + seed);
        try (Installation duet = new Installation(SandboxOptions.of(engine), true)) {
            new Soak(duet, seed)
                    .run(Duration.ofSeconds(Long.parseLong(arguments[1])))
                    .forEach((what, count) -> System.out.println(what + ": " + count));
        }
        System.out.println("The promises held.");
    }

    /** Returns how often each thing happened. */
    Map<String, Integer> run(Duration length) {
        duet.configure(config -> config.replace("attempts: 4", "attempts: 20"));
        duet.startController();
        SoakEtl etl = new SoakEtl(duet, new Random(seed));
        etl.createTables();
        List<Thread> users = List.of(
                repeat(
                        "ETL jobs",
                        duet.sandbox.main(),
                        300,
                        db -> db.run("set lock_timeout = '40s'").run(etl.nextJob())),
                repeat("reads", duet.sandbox.reserve(), 100, reader("read committed")),
                repeat("reads", duet.sandbox.reserve(), 100, reader("repeatable read")));
        Random random = new Random(seed + 1);
        try {
            for (Stopwatch watch = Stopwatch.createStarted();
                    watch.elapsed().compareTo(length) < 0 && broken.isEmpty(); ) {
                sleep(2000 + random.nextInt(6000));
                counts.merge("fault, " + strike(random), 1, Integer::sum);
            }
        } finally {
            over = true;
            users.forEach(user -> Unchecked.run(user::join));
        }
        assertThat(broken).as("broken promises with seed %d", seed).isEmpty();
        duet.assertSettled("soak");
        counts.put("versions archived", Oracle.manifests(duet.sandbox.archive()).size());
        counts.put(
                "versions loaded", Integer.valueOf(duet.askState("select objects from total where stage = 'RESTORE'")));
        return counts;
    }

    private String strike(Random random) {
        Victim victim = Victim.values()[random.nextInt(Victim.values().length)];
        int millis = 500 + random.nextInt(8000);
        int kind = random.nextInt(9);
        if (kind < 3) {
            victim.kill(duet);
            return "kill";
        }
        if (kind < 5) {
            victim.freezeDuring(duet, () -> sleep(millis));
            return "freeze";
        }
        Wire link = duet.wiring.link;
        List.<Runnable>of(link::cut, link::silence, () -> link.slowTo(50_000), link::cut)
                .get(kind - 5)
                .run();
        sleep(millis);
        if (kind == 8) {
            Stream.of(duet.sandbox.main(), duet.sandbox.reserve())
                    .flatMap(site -> Leftovers.spooled(site).stream())
                    .filter(file -> file.toString().matches(".*\\.(zst|ao)"))
                    .forEach(file -> Cli.run(new ProcessBuilder(
                            "dd", "if=/dev/zero", "of=" + file, "bs=1", "seek=9", "count=4", "conv=notrunc,nocreat")));
        }
        link.mend();
        return List.of("cut link", "silent link", "crawling link", "damaged spool")
                .get(kind - 5);
    }

    /** Checks that each table is one whole build, never an older one than before, and that the pair is of one build. */
    private Consumer<Db> reader(String isolation) {
        Map<String, Integer> newest = new HashMap<>();
        return db -> {
            db.run("begin isolation level " + isolation);
            for (String table : SoakEtl.TABLES.subList(0, 4)) {
                String[] seen = db.one(
                                "select count(*), coalesce(max(total), -1), coalesce(max(build), -1) from " + table)
                        .split("\\|");
                int build = Integer.parseInt(seen[2]);
                if (!seen[0].equals(seen[1]) || build < newest.getOrDefault(table, 0)) {
                    broken.add(table + " in " + isolation + ": " + seen[0] + " of " + seen[1] + " rows of build "
                            + build + " after build " + newest.get(table));
                }
                newest.put(table, build);
            }
            String pair = db.one("select (select max(build) from soak.pair_a), (select max(build) from soak.pair_b)");
            if (!pair.matches("(\\d+)\\|\\1")) {
                broken.add("the pair in " + isolation + " has builds " + pair);
            }
            db.run("commit");
        };
    }

    /** Users lose their sessions when a database is killed, but must never be a deadlock's victim or wait without end. */
    private Thread repeat(String what, Endpoint site, int pauseMillis, Consumer<Db> work) {
        Thread thread = new Thread(() -> {
            while (!over) {
                try (Db db = new Db(site)) {
                    for (; !over; sleep(pauseMillis)) {
                        work.accept(db);
                        counts.merge(what, 1, Integer::sum);
                    }
                } catch (IllegalStateException e) {
                    if (e.getCause() instanceof SQLException sql
                            && String.valueOf(sql.getSQLState()).matches("40P01|55P03|42...")) {
                        broken.add(what + ": " + sql.getMessage());
                    }
                    sleep(200);
                }
            }
        });
        thread.start();
        return thread;
    }

    private static void sleep(int millis) {
        Unchecked.run(() -> Thread.sleep(millis));
    }
}
