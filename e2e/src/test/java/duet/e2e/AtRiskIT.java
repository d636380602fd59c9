package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Changes that nobody enqueues. Only the periods are shorter than by default. */
@ParameterizedClass(name = "{0}")
@EnumSource(Engine.class)
class AtRiskIT {
    @Parameter
    Engine engine;

    @Test
    void noChangeIsForgottenAndNoHalfDoneWorkIsPublished() {
        try (Installation duet = new Installation(SandboxOptions.of(engine))) {
            duet.configure(
                    text -> text.replace("watch: never", "watch: 1s")
                            + "policies: [{tables: [public.restless, public.late], lag_target: 6s}, {tables: [public.guarded], max_shrink: 10%}]\n");
            Stream.of("forgotten", "emptied", "restless", "etls", "late", "guarded")
                    .forEach(name -> duet.onMain("create table " + name + " as select generate_series(1, 500) id"));
            duet.enqueue("public.etls");
            duet.enqueue("public.late");
            Process controller = duet.startController();
            duet.eventually(() -> assertThat(duet.askReserve("select count(*) from duet.freshness"))
                    .isEqualTo("6"));
            duet.eventually(() -> duet.duet("status", "--check").ok());

            duet.onMain(
                    "insert into forgotten values (0); insert into etls values (0); insert into late values (0); delete from emptied");
            try (Db writer = duet.main()) {
                duet.eventually(() -> {
                    writer.run("insert into restless values (0)");
                    assertThat(duet.askReserve("select count(*) > 500 from restless"))
                            .isEqualTo("t");
                });
            }
            duet.eventually(() -> assertThat(
                            duet.askReserve("select (select count(*) from forgotten), (select count(*) from late)"))
                    .isEqualTo("501|501"));
            duet.awaitError("public.emptied", "");
            assertThat(duet.askReserve("select (select count(*) from etls), (select count(*) from emptied)"))
                    .isEqualTo("500|500");
            assertThat(duet.duet("status", "public.etls").ok()).contains("leaves it to ETL");
            Cli.Result check = duet.duet("status", "--check");
            assertThat(check.status()).isEqualTo(3);
            assertThat(check.err()).contains("public.emptied", "ETL has changed public.late");
            assertThat(check.out()).doesNotContainPattern("reserve .* none");
            assertStale(duet, "public.etls", "public.emptied");

            assertThat(duet.duet(
                                    "drill",
                                    "--sample",
                                    "1",
                                    "--reports",
                                    duet.sandbox.dir().toString())
                            .status())
                    .isEqualTo(3);
            duet.duet("cancel", "public.emptied", "--yes").ok();
            assertStale(duet, "public.emptied");

            duet.onMain("delete from guarded where id > 400; select duet.enqueue('public.guarded')");
            duet.awaitError("public.guarded", "");
            try (Db writer = duet.main()) {
                assertThat(duet.duet("switchover", "--to", "reserve", "--yes").err())
                        .contains("no writer was stopped", "public.guarded");
                writer.run("insert into etls values (0)");
            }

            controller.destroyForcibly().onExit().join();
            assertThat(duet.duet("status", "--check").err()).contains("none is running");
        }
    }

    @Test
    @Tag("long")
    void theSweepFindsWhatNoCounterShowsAndAScheduledVerifyFindsDamage() {
        try (Installation duet = new Installation(SandboxOptions.of(engine))) {
            duet.onMain(
                    "create table t as select 1 id; create table u as select 1 id; create table unprovable as select 't'::regclass");
            duet.configure(text -> text.replace(
                    "watch: never", "watch: 500ms, sweep: 1s, sweep_budget: 50%, verify: 1s, verify_budget: 50%"));
            duet.startController();
            duet.eventually(() -> assertThat(duet.askReserve("select count(*) from duet.freshness"))
                    .isEqualTo("3"));
            duet.onMain("set track_counts = off; insert into t values (2)");
            duet.onReserve("update u set id = id; insert into u values (7)");
            duet.eventually(
                    () -> assertThat(duet.askReserve("select (select count(*) from t), (select count(*) from u)"))
                            .isEqualTo("2|1"));
            assertDefinitionsAreSeenAndRunsRespected(duet);
            assertThat(duet.askState("select count(*) from request where tables = '{public.unprovable}'"))
                    .isIn("1", "2");
            duet.eventually(() -> assertThat(duet.duet("status").ok())
                    .contains("the sweep is")
                    .doesNotContain(" 0 B"));

            duet.configure(text -> text + "tables: {include: ['pubic.*']}\n");
            assertThat(duet.duet("verify").err()).contains("no table matches pubic.*");
            assertThat(duet.duet("check").status()).isEqualTo(3);

            duet.onMain("alter schema duet rename to lost");
            duet.eventually(() -> assertThat(duet.duet("status").out())
                    .contains("has lost its schema duet")
                    .doesNotContain("Exception"));
        }
    }

    private static void assertDefinitionsAreSeenAndRunsRespected(Installation duet) {
        duet.stopControllers();
        duet.configure(text -> text.replace("watch: never", "watch: 500ms"));
        duet.startController();
        duet.duet("pause", "--stage", "backup").ok();
        duet.onMain("alter table t rename id to renamed");
        duet.eventually(() -> assertThat(
                        duet.askState("select count(*) from task where stage = 'BACKUP' and tables = '{public.t}'"))
                .isEqualTo("1"));
        duet.onMain(
                "create role etl; grant all on t to etl; create role runner login noinherit password 'runner' in role etl; grant usage on schema public to etl");
        try (Db runner = new Db(duet.sandbox.main(), "runner")) {
            runner.run("set role etl").run("select duet.open_run('night')").run("insert into t values (3)");
            duet.duet("resume").ok();
            duet.awaitError("public.t", "is open");
            assertThat(duet.askReserve("select count(id) from t")).isEqualTo("2");
            runner.run("select duet.close_run('night')");
        }
        duet.awaitDelivery();
        assertThat(duet.askReserve("select count(renamed) from t")).isEqualTo("3");
    }

    private static void assertStale(Installation duet, String... tables) {
        duet.eventually(() -> assertThat(Disaster.json(duet, "failover --to reserve --dry-run")
                        .at("/loss/stale")
                        .findValuesAsText("table"))
                .contains(tables));
    }
}
