package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import org.junit.jupiter.api.Test;

/** An archive on a small file system of its own, which only root can mount. */
class FullArchiveIT {
    @Test
    void aFullDiskIsNamedHoldsUpNoStandbyAndWorkResumesWhenThereIsRoom() {
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL))) {
            String archive = duet.sandbox.archive().toString();
            assumeTrue(
                    run("mount", "-t", "tmpfs", "-o", "size=256k,mode=777", "archive", archive)
                                    .status()
                            == 0,
                    "cannot mount");
            try {
                duet.duet("init").ok();
                duet.startController();
                duet.onMain("create table t as select md5(n::text) from generate_series(1, 50000) n");
                duet.duet("enqueue", "public.t", "--wait").ok();
                duet.awaitError("public.t", "No space left on device");
                assertThat(duet.duet("status").out()).contains("host 127.0.0.1 of site main", archive);

                run("mount", "-o", "remount,size=64m", archive).ok();
                duet.assertSettled("public");
            } finally {
                run("umount", "--lazy", archive).ok();
            }
        }
    }

    private static Cli.Result run(String... command) {
        return Cli.run(new ProcessBuilder(command));
    }
}
