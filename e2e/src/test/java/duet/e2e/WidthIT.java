package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Many hosts behind the same jump hosts, with sshd's defaults. */
@Tag("long")
class WidthIT {
    @Test
    void sixteenHostsEachWithItsOwnSpoolLogInAtOnceAndNoJobFails() {
        try (Installation duet = new Installation(
                SandboxOptions.of(Engine.GREENPLUM).withSegments(16, 16).withHosts(16))) {
            // So many servers on one machine answer slowly.
            duet.configure(text -> text.replace("silence: 5s, rebuild: 4s, host_grace: 3s", "silence: 60s")
                    + Installation.AS_IF_LARGE);
            duet.onMain(
                    "create schema s; create table s.heap as select g id, md5(g::text) v from generate_series(1, 20000) g distributed by (id); create table s.files with (appendonly = true) as select * from s.heap distributed by (id)");
            duet.startController();
            duet.duet("enqueue", "--all", "--wait").ok();
            Oracle.assertSame(duet.sandbox.main(), duet.sandbox.reserve(), "s");
            assertThat(duet.askState("select message from step where outcome <> 'DONE'"))
                    .isEmpty();
            assertThat(duet.sandbox.server("jump-main").log())
                    .content()
                    .as("the jump host has turned logins away")
                    .contains("MaxStartups");
            assertThat(duet.sandbox.main().spool().resolveSibling("spool-127.0.0.9"))
                    .isDirectoryContaining("glob:**/host-127.0.0.9")
                    .isDirectoryNotContaining("glob:**/host-127.0.0.8");
        }
    }
}
