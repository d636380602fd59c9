package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import duet.model.Threads;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass(name = "{0}")
@EnumSource(Engine.class)
class SwitchoverIT {
    @Parameter
    Engine engine;

    @Test
    void thereAndBackUnderEtlLosesNoRowRepeatsNoNumberAndCopiesNothingUnchanged() {
        try (Installation duet = new Installation(SandboxOptions.of(engine))) {
            Endpoint main = duet.sandbox.main();
            Endpoint reserve = duet.sandbox.reserve();
            duet.startController();
            duet.onMain(
                    duet.dialect(
                            "create schema s; create sequence s.numbers; create table s.log (id bigint); create table s.calm as select 1 id;"
                                    + " create table s.packed [[with (appendonly = true)]] as select 1 id; create table s.gone as select 1 id"));
            duet.replicate("s.log", "s.calm", "s.packed", "s.gone");
            Disaster.json(duet, "drill --sample 2 --reports " + duet.sandbox.dir());
            duet.onMain(
                    "drop table s.gone; create table s.unannounced as select 1 id; create view s.v as select * from s.unannounced");

            AtomicBoolean stop = new AtomicBoolean();
            List<String> committed = new CopyOnWriteArrayList<>();
            CompletableFuture<Void> etl = CompletableFuture.runAsync(
                    () -> writeWhereverPossible(List.of(main, reserve), committed, stop),
                    work -> new Thread(work).start());
            try {
                assertThat(Disaster.texts(Disaster.json(duet, "switchover --to reserve --yes")
                                .get("copied")))
                        .containsExactly("s.log", "s.unannounced");
                Disaster.assertReadOnly(main);
                int before = committed.size();
                duet.eventually(() -> assertThat(committed).hasSizeGreaterThan(before + 2));
                assertThat(Disaster.texts(Disaster.json(duet, "switchover --to main --yes")
                                .get("copied")))
                        .containsExactly("s.log");
                Disaster.assertReadOnly(reserve);
            } finally {
                stop.set(true);
                etl.join();
            }
            duet.replicate("s.log");
            assertThat(duet.askMain("select id from s.log").lines())
                    .containsAll(committed)
                    .doesNotHaveDuplicates();
            assertThat(duet.askMain("select to_regclass('s.gone')")).isEqualTo("null");
            Oracle.assertSame(main, reserve);
            aKilledSwitchoverLetsTheWritersBackIn(duet);

            Cli.Result tooSlow = duet.duet("switchover", "--to", "reserve", "--yes", "--longest-stop", "0");
            assertThat(tooSlow.status()).as(tooSlow.err()).isEqualTo(4);
            duet.onMain("select duet.enqueue('s.calm')");
        }
    }

    private static void aKilledSwitchoverLetsTheWritersBackIn(Installation duet) {

        Process switchover =
                Unchecked.get(() -> Cli.command(duet.sandbox.configFile(), "switchover", "--to", "reserve", "--yes")
                        .redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .start());
        try {
            await().atMost(Installation.PATIENCE)
                    .pollInterval(Duration.ofMillis(10))
                    .ignoreExceptions()
                    .until(() -> duet.askMain("select successor from duet.site").equals("reserve"));
        } finally {
            switchover.destroyForcibly().onExit().join();
        }

        duet.eventually(() -> assertThat(duet.askMain("select role, successor from duet.site"))
                .isEqualTo("primary|null"));
        duet.onMain("insert into s.calm values (3)");
    }

    private static void writeWhereverPossible(List<Endpoint> sites, List<String> committed, AtomicBoolean stop) {
        for (int turn = 0; !stop.get(); turn++) {
            try (Db db = new Db(sites.get(turn % sites.size()))) {
                while (!stop.get()) {
                    String id = db.run("begin").one("select nextval('s.numbers')");
                    db.run("insert into s.log values (" + id + ")");
                    db.run(committed.size() % 10 == 0 ? "select duet.enqueue('s.log'); commit" : "commit");
                    committed.add(id);
                    Threads.sleep(Duration.ofMillis(50));
                }
            } catch (RuntimeException refused) {
                Threads.sleep(Duration.ofMillis(100));
            }
        }
    }
}
