package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The runbook's way on after a site is lost with its controller and its state database, and then all three come back. */
@Tag("long")
class NewStateAfterFailoverIT {
    @Test
    void theArchiveGetsWhatOnlyTheStandbyHadAndTheOldControllerStandsDown() {
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL))) {
            Endpoint reserve = duet.sandbox.reserve();
            duet.startController();
            duet.onMain(
                    "create table t as select 1 id; create table calm as select 1 id; create table spared as select 1 id");
            duet.replicate("public.t", "public.calm", "public.spared");
            duet.duet("pause", "--stage", "transport").ok();
            duet.onMain("drop table spared; select duet.enqueue_drop('public.spared')");
            duet.eventually(
                    () -> assertThat(duet.askState("select stage from task")).isEqualTo("TRANSPORT"));
            duet.duet("cancel", "public.spared", "--yes").ok();
            duet.duet("resume").ok();
            duet.duet("pause", "--destination", "archive").ok();
            duet.onMain("update t set id = 2; select duet.enqueue('t')");
            duet.eventually(
                    () -> assertThat(duet.askReserve("select id from t")).isEqualTo("2"));
            duet.stopControllers();
            duet.sandbox.server("main").stop();
            assertThat(Disaster.json(duet, "failover --to reserve --now --yes").toString())
                    .startsWith("{\"promoted\":true,\"fenced\":false,\"loss\":");

            Endpoint state = duet.sandbox.state();
            Disaster.run(state, "create database fresh");
            UnaryOperator<String> freshState = text -> Installation.withDatabase(text, state, "fresh");
            duet.configure(freshState);
            Process leader = duet.startController();
            duet.eventually(() -> Oracle.assertArchived(duet.sandbox.archive(), reserve, "public"));
            duet.eventually(() -> assertThat(Oracle.manifests(duet.sandbox.archive()))
                    .as("three copies and a drop, then t and spared again")
                    .hasSize(6));

            duet.sandbox.server("main").start();
            duet.configure(text -> text);
            duet.startController();
            duet.eventually(() -> assertThat(duet.askState("select message from notice"))
                    .contains("standing down: controller " + leader.pid() + "@"));
            Disaster.run(reserve, "update t set id = 3");
            assertThat(duet.duet("rejoin", "main", "--yes").err()).contains("uses another state database");
            duet.configure(freshState);
            duet.duet("rejoin", "main", "--yes").ok();
            Oracle.assertSame(reserve, duet.sandbox.main());
            assertThat(duet.askState("select epoch from request")).doesNotContain("2");

            Unchecked.run(() -> MoreFiles.deleteDirectoryContents(
                    duet.sandbox.archive().resolve("tables"), RecursiveDeleteOption.ALLOW_INSECURE));
            assertThat(duet.duet("reconcile").err()).contains("archive lacks public.calm");
            duet.eventually(
                    () -> assertThat(duet.duet("archive", "list", "public.calm").out())
                            .contains("public.calm"));

            leader.destroyForcibly().onExit().join();
            Disaster.run(reserve, "update t set id = 4; select duet.enqueue('t')");
            duet.eventually(() -> assertThat(duet.askMain("select id from t")).isEqualTo("4"));
        }
    }
}
