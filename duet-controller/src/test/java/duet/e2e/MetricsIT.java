package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Carbon;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads back, from carbon's own files, what a real graphite-carbon received. */
class MetricsIT {
    @Test
    void allFamiliesArriveLagGrowsWhileAStageIsStuckAndAnOutageDelaysNothing(@TempDir Path dir) {
        try (Carbon carbon = Carbon.start(dir);
                Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL), true)) {
            duet.configure(config -> config + "graphite: {host: 127.0.0.1, port: " + carbon.port()
                    + ", interval: 1s, prefix: dwh.duet}\n");
            duet.startController();
            duet.onMain("create table t as select generate_series(1, 1000) id");
            duet.replicate("public.t");
            duet.eventually(() -> {
                for (String stage : List.of("backup", "transport", "restore", "archive")) {
                    assertThat(latest(carbon, "objects." + stage + ".done")).isEqualTo(1);
                    assertThat(latest(carbon, "duration_seconds." + stage)).isPositive();
                    assertThat(latest(carbon, "wait_seconds." + stage + ".mean"))
                            .isNotNaN();
                    assertThat(latest(carbon, "errors." + stage + ".failed")).isZero();
                }
            });

            try (Wire.Pause load = duet.wiring.toReserve.pauseBefore(" from program ")) {
                duet.onMain("insert into t values (0); select duet.enqueue('public.t')");
                load.awaitReached();
                duet.eventually(
                        () -> assertThat(latest(carbon, "lag_seconds.reserve")).isGreaterThan(3));
                assertThat(latest(carbon, "busy_threads.restore")).isEqualTo(1);
                assertThat(latest(carbon, "objects.restore.running")).isEqualTo(1);
                duet.eventually(
                        () -> assertThat(latest(carbon, "lag_seconds.archive")).isZero());
            }
            duet.eventually(
                    () -> assertThat(latest(carbon, "lag_seconds.reserve")).isZero());

            carbon.stop();
            duet.onMain("insert into t values (-1); select duet.enqueue('public.t')");
            duet.assertSettled("public");
            duet.eventually(() -> assertThat(duet.duet("status").ok()).contains("cannot reach Graphite"));
        }
    }

    /** A whisper file is a 16-byte header, 12 bytes for each archive, and then points of a time and a value. */
    private static double latest(Carbon carbon, String series) {
        Path file = carbon.whisper().resolve(("dwh.duet." + series).replace('.', '/') + ".wsp");
        ByteBuffer whisper =
                ByteBuffer.wrap(Files.exists(file) ? Unchecked.get(() -> Files.readAllBytes(file)) : new byte[0]);
        double value = Double.NaN;
        int newest = 0;
        for (int at = whisper.limit() < 28 ? 0 : whisper.getInt(16); at > 0 && at + 12 <= whisper.limit(); at += 12) {
            if (whisper.getInt(at) > newest) {
                newest = whisper.getInt(at);
                value = whisper.getDouble(at + 4);
            }
        }
        return value;
    }
}
