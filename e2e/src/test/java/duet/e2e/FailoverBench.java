package duet.e2e;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import duet.model.Threads;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import duet.sandbox.ServerProcess;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/** Times a switchover with 1% of the tables changed, and a failover with the old site silent. Arguments: engine, tables. */
final class FailoverBench {
    private static final int TABLES_PER_TRANSACTION = 100;

    private FailoverBench() {}

    public static void main(String[] arguments) {
        Engine engine = Engine.valueOf(Ascii.toUpperCase(arguments.length > 0 ? arguments[0] : "postgresql"));
        int tables = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 6500;
        try (Installation duet = new Installation(SandboxOptions.of(engine))) {
            duet.configure(text -> text.replace(Installation.QUICK, ""));
            duet.onMain("create schema s");
            for (List<Integer> some :
                    Lists.partition(IntStream.range(0, tables).boxed().toList(), TABLES_PER_TRANSACTION)) {
                duet.onMain(some.stream()
                        .map(n -> "create table s.t" + n + " as select generate_series(1, 100) id")
                        .collect(joining("; ")));
            }
            duet.startController();
            duet.duet("enqueue", "--all", "--wait").ok();
            while (!duet.askState("select count(*) from task").equals("0")
                    || !duet.askReserve("select count(*) from duet.follow_ups").equals("0")) {
                Threads.sleep(Duration.ofSeconds(1));
            }

            AtomicBoolean stop = new AtomicBoolean();
            Thread etl = Threads.start("etl", () -> keepChanging(duet, Math.max(1, tables / 100), stop));
            JsonNode switched = Disaster.json(duet, "switchover --to reserve --yes");
            stop.set(true);
            Uninterruptibles.joinUninterruptibly(etl);
            Oracle.assertSame(duet.sandbox.reserve(), duet.sandbox.main());
            System.out.printf(
                    "%s, %d tables: a switchover that copied %d stopped the writers for %.1f s%n",
                    engine,
                    tables,
                    switched.get("copied").size(),
                    switched.get("stopped_seconds").asDouble());

            Disaster.serversOf(duet, "reserve").forEach(ServerProcess::freeze);
            duet.controller().destroyForcibly();
            duet.sandbox.server("state").freeze();
            Stopwatch watch = Stopwatch.createStarted();
            duet.duet("failover", "--to", "main", "--yes").ok();
            System.out.printf(
                    "%s, %d tables: a failover with the old site and the state database silent took %.1f s%n",
                    engine, tables, watch.elapsed().toMillis() / 1000.0);
        }
    }

    /** Until it is stopped, so that the tables have changed again when the catching up ends. */
    private static void keepChanging(Installation duet, int tables, AtomicBoolean stop) {
        String changes = IntStream.range(0, tables)
                .mapToObj(n -> "insert into s.t" + n + " values (0)")
                .collect(joining("; "));
        try (Db db = duet.main()) {
            while (!stop.get()) {
                db.run(changes);
                Threads.sleep(Duration.ofSeconds(1));
            }
        } catch (RuntimeException stopped) {
            System.err.println("ETL was stopped: " + stopped.getMessage());
        }
    }
}
