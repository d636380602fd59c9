package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import org.junit.jupiter.api.Test;

/** Sizes that a 256 MB heap must bear. */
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
}
