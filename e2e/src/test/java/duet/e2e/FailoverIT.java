package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import duet.sandbox.ServerProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A failover changes an installation for good, so each test is a whole story in one of its own. */
@ParameterizedClass(name = "{0}")
@EnumSource(Engine.class)
class FailoverIT {
    @Parameter
    Engine engine;

    @Test
    void theReserveAloneTakesOverAndSaysWhatWasLostAndTheOldPrimaryComesBack() {
        try (Installation duet = new Installation(SandboxOptions.of(engine))) {
            Endpoint main = duet.sandbox.main();
            Endpoint reserve = duet.sandbox.reserve();
            duet.startController();
            duet.onMain(
                    "create schema s; create table s.lost (id serial, v int); insert into s.lost (v) values (1);"
                            + " create table s.calm as select 1 id; create table s.arrived as select 1 id; create table s.later as select 1 id");
            duet.replicate("s.lost", "s.calm", "s.arrived", "s.later");
            Disaster.assertReadOnly(reserve);
            duet.onMain(
                    "create view s.edited as select 'old'::text; create view s.untouched as select 1; create function s.f() returns text language sql as $$select 'old'::text$$");
            duet.duet("sync-schema").ok();
            duet.onMain(
                    "create or replace view s.edited as select 'hotfix'::text; create or replace function s.f() returns text language sql as $$select 'hotfix'::text$$");
            String calm = Disaster.rowVersions(main, "s.calm");
            loseEverythingButTheReserve(duet);

            JsonNode preview = Disaster.json(duet, "failover --to reserve --dry-run");
            assertThat(preview.at("/loss/stale").findValuesAsText("table")).containsExactly("s.lost");
            assertThat(duet.askReserve("select role, (select count(*) from s.arrived) from duet.site"))
                    .isEqualTo("standby|1");

            duet.configure(text -> text.replaceFirst("directory: [^}]*", "$0, key_file: lost-with-the-site"));
            JsonNode outcome = Disaster.json(duet, "failover --to reserve --yes");
            duet.configure(text -> text);
            assertThat(duet.duet("status").out()).contains("site reserve is a primary of epoch 2", "not fenced");
            assertThat(outcome.get("loss")).isEqualTo(preview.get("loss"));
            assertThat(Disaster.texts(outcome.at("/loss/runs_to_repeat"))).containsExactly("night 2");
            assertThat(outcome.get("fenced").asBoolean()).isFalse();
            assertThat(duet.askReserve("select count(*) from s.arrived")).isEqualTo("2");
            assertThat(duet.askReserve("select nextval('s.lost_id_seq') > 1000"))
                    .isEqualTo("t");

            duet.sandbox.server("state").start();
            duet.startController();
            Disaster.run(reserve, "insert into s.later values (2); select duet.enqueue('s.later')");
            duet.awaitDelivery(reserve);
            assertThat(Iterables.getLast(Oracle.manifests(duet.sandbox.archive()))
                            .at("/source/site")
                            .asText())
                    .isEqualTo("reserve");
            duet.eventually(() ->
                    assertThat(duet.askState("select message from notice")).contains("not fenced"));

            Disaster.serversOf(duet, "main").forEach(ServerProcess::thaw);
            duet.eventually(() ->
                    assertThat(duet.askState("select message from notice")).contains("duet rejoin main"));
            Disaster.assertReadOnly(main);
            assertThatThrownBy(() -> duet.onMain("begin read write; select duet.enqueue('s.calm')"))
                    .hasMessageContaining("site main is fenced");

            JsonNode rejoined = Disaster.json(duet, "rejoin main --yes");
            assertThat(Disaster.texts(rejoined.get("copied"))).containsExactly("s.arrived", "s.later", "s.lost");
            assertThat(rejoined.at("/plan/stranded").findValuesAsText("run")).containsExactly("night 2");
            assertThat(rejoined.get("archived").findValuesAsText("table"))
                    .containsExactly("s.arrived", "s.lost", "s.unsent");
            duet.onMain("begin read write; drop table s.unsent; commit");
            assertThat(Disaster.rowVersions(main, "s.calm")).isEqualTo(calm);
            Oracle.assertSame(reserve, main);
            Disaster.assertReadOnly(main);

            assertRescued(duet, rejoined);
        }
    }

    @Test
    @Tag("long")
    void goingBackToASiteThatNeverRejoinedRepeatsNoSequenceValue() {
        try (Installation duet = new Installation(SandboxOptions.of(engine))) {
            duet.startController();
            duet.onMain("create table t (id serial)");
            duet.replicate("public.t");
            duet.stopControllers();
            duet.duet("failover", "--to", "reserve", "--now", "--yes").ok();
            long used = Long.parseLong(duet.askReserve("select nextval('t_id_seq')"));
            duet.sandbox.server("reserve").stop();
            assertThat(duet.duet("failover", "--to", "main", "--now", "--yes").err())
                    .contains("never rejoined");
            assertThat(Long.parseLong(duet.askMain("select nextval('t_id_seq')")))
                    .isGreaterThan(used + 1000);
        }
    }

    @Test
    void aLoadPausedBeforeItsCommitWritesNothingAndAnotherStandbyFollows() {
        try (Installation duet = new Installation(SandboxOptions.of(engine).withThirdSite(), true)) {
            Endpoint reserve = duet.sandbox.reserve();
            Endpoint third = duet.sandbox.third();
            Path gate = duet.sandbox.dir().resolve("gate");
            duet.configure(text -> text.replace("silence: 5s", "silence: 5m")
                            .replace("  third:\n", "  third:\n    tables: {exclude: [s.private]}\n")
                    + "failover: {hook_timeout: 1s, promoted_hook: [sh, -c, 'test -e $0 || sleep 600; echo $DUET_NEW_PRIMARY > $0', "
                    + gate + "]}\n");
            Process controller = duet.startController();
            duet.onMain(
                    "create schema s; create table s.t as select 1 id; create table s.private as select 1 id; create table s.calm as select 1 id");
            duet.replicate("s.t", "s.private", "s.calm");
            assertThat(Disaster.ask(third, "select table_name from duet.freshness order by 1"))
                    .isEqualTo("s.calm\ns.t");

            Wire.Pause commit = pauseALoadBeforeItsCommit(duet, controller);
            try (Db writer = duet.main()) {
                Cli.Result first = duet.duet("failover", "--to", "reserve", "--now", "--yes");
                assertThat(first.status()).as(first.err()).isEqualTo(1);
                assertThat(first.err()).contains("promoted_hook was ended");
                assertThat(first.out())
                        .contains("Site main is fenced", "duet switchover")
                        .containsPattern("NEWER ELSEWHERE.*\ns.t +third");
                assertThatThrownBy(() -> writer.run("insert into s.t values (0)"))
                        .isInstanceOf(RuntimeException.class);
            }
            Unchecked.run(() -> Files.createFile(gate));
            assertThat(duet.duet("failover", "--to", "reserve").ok()).contains("primary of epoch 2");
            assertThat(gate).hasContent("reserve");

            commit.close();
            Disaster.signal("CONT", controller);
            Disaster.run(reserve, "create table s.after as select 1 id; select duet.enqueue('s.after')");
            duet.awaitDelivery(reserve);
            assertThat(duet.askReserve("select count(*) from s.t")).isEqualTo("1");
            assertThat(Disaster.ask(third, "select * from s.after")).isEqualTo("1");
            assertThat(Streams.stream(Disaster.json(duet, "reconcile --dry-run"))
                            .filter(finding -> !finding.get("kind").asText().equals("same")))
                    .extracting(finding -> finding.get("table").asText())
                    .containsExactly("s.t");
        }
    }

    /** One version has arrived and is not loaded, and one request was polled and is not dumped. */
    private static void loseEverythingButTheReserve(Installation duet) {
        try (Db reader = duet.reserve().run("begin read write; lock s.arrived");
                Db etl = duet.main()) {
            duet.onMain("insert into s.arrived values (2); select duet.enqueue('s.arrived', 'night 1')");
            duet.eventually(
                    () -> assertThat(duet.askState("select stage from task")).isEqualTo("RESTORE"));
            duet.stopControllers();
            etl.run(
                            "create table s.unsent as select 1 id; insert into s.lost (v) values (2); select duet.enqueue('s.lost', 'night 2')")
                    .run("begin; lock s.lost");
            Process controller = duet.startController();
            duet.eventually(() -> assertThat(duet.askReserve("select requests from duet.outstanding"))
                    .contains("night 2"));
            controller.destroyForcibly().onExit().join();
            reader.run("rollback");
        }
        duet.onMain("insert into s.arrived values (3)");

        duet.sandbox.server("state").stop();
        Disaster.serversOf(duet, "main").forEach(ServerProcess::freeze);
    }

    /** The third site gets the version first. The reserve's load has its rows in place when the controller freezes. */
    private static Wire.Pause pauseALoadBeforeItsCommit(Installation duet, Process controller) {
        Wire.Pause commit = duet.wiring.toReserve.pauseBefore(Wire.LOAD, "commit");
        duet.onMain("insert into s.t values (2); select duet.enqueue('s.t')");
        commit.awaitReached();
        duet.eventually(() -> assertThat(Disaster.ask(duet.sandbox.third(), "select count(*) from s.t"))
                .isEqualTo("2"));
        Disaster.signal("STOP", controller);
        return commit;
    }

    private static void assertRescued(Installation duet, JsonNode rejoined) {
        assertThat(duet.askMain("select view_name, definition like '%hotfix%' from duet.saved_views order by 1"))
                .isEqualTo("function s.f()|t\ns.edited|t");
        String rescuedAt = rejoined.at("/archived/1/snapshot_at").asText();
        duet.duet("archive", "restore", "s.lost", "--to", "reserve", "--at", rescuedAt, "--as", "s.rescued", "--yes")
                .ok();
        assertThat(duet.askReserve("select v from s.rescued order by 1")).isEqualTo("1\n2");
    }
}
