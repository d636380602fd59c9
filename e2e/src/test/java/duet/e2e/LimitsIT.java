package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Sizes that a 256 MB heap must bear. */
@Tag("long")
class LimitsIT {
    @Test
    void aHundredThousandWaitingRequestsFitTheHeapAndLetAnUrgentOnePass() {
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL))) {
            duet.configure(config -> config.replace("attempts: 4", "attempts: 100"));
            duet.onMain(
                    "create table t as select 1 id; set session_replication_role = replica;"
                            + " insert into duet.queue (table_name, priority) select 'public.absent' || g, -10 from generate_series(1, 100000) g");
            Process controller = duet.startController();
            duet.eventually(() ->
                    assertThat(duet.askState("select count(*) from request")).isEqualTo("100000"));
            assertThat(duet.duet("status", "--json").json().get("destinations").findValuesAsText("pending"))
                    .containsOnly("100000");
            duet.duet("enqueue", "public.t", "--wait", "--timeout", "60s").ok();
            assertThat(controller.isAlive()).isTrue();
        }
    }

    /** A fifth of the columns that 256 MB must bear, under a quarter of that heap. The large leaf has too many chunks for the manifest. */
    @ParameterizedTest
    @EnumSource(Engine.class)
    void aTableOfManyWideLeavesTravelsInBoundedMemory(Engine engine) {
        try (Installation duet = new Installation(SandboxOptions.of(engine))) {
            duet.onMain("create schema wide");
            BenchSite.createLeaves(duet, "wide.t", 1030, 150);
            duet.onMain(
                    "delete from wide.t where k > 7; insert into wide.t (id, k, filler) select n, 0, repeat(md5(n::text), 40) from generate_series(1, 30000) n");
            duet.startController(Map.of("_JAVA_OPTIONS", "-Xmx64m"));
            duet.duet("enqueue", "wide.t", "--wait", "--timeout", "4m").ok();
            duet.onMain("insert into wide.t (id, k) values (-1, 7)");
            duet.duet("enqueue", "wide.t", "--wait", "--timeout", "4m").ok();
            duet.awaitDelivery();

            String rows = "select count(*), sum(id), sum(hashtext(filler)) from ";
            assertThat(duet.askReserve(rows + "wide.t")).isEqualTo(duet.askMain(rows + "wide.t"));
            assertThat(Oracle.manifests(duet.sandbox.archive()))
                    .hasSize(2)
                    .allSatisfy(
                            manifest -> assertThat(manifest.findValues("list")).hasSize(1));
            duet.duet("archive", "verify").ok();
            if (engine == Engine.GREENPLUM) {
                duet.duet("archive", "restore", "wide.t", "--to", "reserve", "--as", "public.copy")
                        .ok();
                assertThat(duet.askReserve(rows + "public.copy")).isEqualTo(duet.askMain(rows + "wide.t"));
            } else {
                Oracle.restoreByHand(duet.sandbox.archive(), "wide.t", duet.sandbox.state());
                assertThat(duet.askState(rows + "public.restored")).isEqualTo(duet.askMain(rows + "wide.t"));
            }
        }
    }
}
