package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A PostgreSQL whose host has many cores, and whose transaction numbers are about to wrap around. */
@Tag("long")
class LargePostgresqlIT {
    private static final long WRAP = 1L << 32;

    @Test
    void aTableIsReadInRangesUnderOneSnapshotAndItsDeltasCrossAWraparound() {
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL), true)) {
            Path java = duet.sandbox.dir().resolve("many-cores");
            Unchecked.run(() -> Files.setPosixFilePermissions(
                    Files.writeString(
                            java,
                            "#!/bin/sh\nexec '" + System.getProperty("java.home")
                                    + "/bin/java' -XX:ActiveProcessorCount=8 \"$@\"\n"),
                    PosixFilePermissions.fromString("rwxr-xr-x")));
            duet.configure(text -> text.replaceFirst("(?m)^( +java: ).*", "$1" + java) + "small_table: 64kB\n");
            duet.onMain("vacuum freeze");
            restartAt(duet, 0, WRAP - 200);
            duet.onMain(
                    "create role etl; create table t as select generate_series(1, 100000) id, 0 v; alter table t add primary key (id), owner to etl");
            duet.onReserve("create role etl");
            duet.startController();

            // Before 14, a server cannot scan a range of pages, so one session reads the table.
            boolean ranges = duet.release() >= 14;
            try (Wire.Pause pause =
                    duet.wiring.toMain.pauseBefore(ranges ? "set transaction snapshot" : " to program ")) {
                duet.enqueue("public.t");
                pause.awaitReached();
                duet.onMain("update t set v = 1 where id % 1000 = 0");
            }
            duet.awaitDelivery();
            assertThat(Oracle.newestWith(duet.sandbox.archive(), "public.t").at("/tables/0/parts/0/slices"))
                    .hasSize(ranges ? 3 : 1);
            assertThat(duet.askReserve("select count(*), sum(v) from t")).isEqualTo("100000|0");

            duet.onMain("do $$ begin for n in 1..300 loop update t set v = 2 where id = n; commit; end loop; end $$");
            assertThat(duet.askMain("select txid_current() > " + WRAP)).isEqualTo("t");
            assertThat(sent(duet)).isEqualTo(400);
            duet.onMain("update t set v = 3 where id = 1");
            assertThat(sent(duet)).isEqualTo(1);

            // The same numbers come round again.
            long next = Long.parseLong(duet.askMain("select txid_current()")) % WRAP;
            restartAt(duet, 2, next + 1);
            duet.onMain("update t set v = 4 where id = 1");
            assertThat(sent(duet)).isEqualTo(100_000);
        }
    }

    private static long sent(Installation duet) {
        duet.replicate("public.t");
        assertThat(Oracle.contents(duet.sandbox.reserve(), "public"))
                .isEqualTo(Oracle.contents(duet.sandbox.main(), "public"));
        return Oracle.sentRows(duet.sandbox.archive(), "public.t");
    }

    private static void restartAt(Installation duet, int epoch, long transaction) {
        Path data = Path.of(duet.askMain("show data_directory"));
        duet.sandbox.server("main").stop();
        String script = "truncate -s 256K pg_xact/0FFF && '%s' -e %d -x %d -u %d ."
                .formatted(duet.sandbox.main().bin().resolve("pg_resetwal"), epoch, transaction, WRAP - 200);
        String asOwner = System.getProperty("user.name").equals("root") ? "runuser -u $(stat -c %U .) -- " : "";
        Cli.run(new ProcessBuilder("sh", "-c", asOwner + "sh -c \"$0\"", script).directory(data.toFile()))
                .ok();
        duet.sandbox.server("main").start();
    }
}
