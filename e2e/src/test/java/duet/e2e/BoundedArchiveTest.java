package duet.e2e;

import static com.google.common.base.Preconditions.checkState;
import static org.assertj.core.api.Assertions.assertThat;

import duet.archive.Archived;
import duet.archive.Moment;
import duet.archive.Verification;
import duet.archive.host.Archive;
import duet.archive.host.ArchiveLocation;
import duet.archive.host.Expiry;
import duet.archive.host.Retention;
import duet.archive.host.SideBySide;
import duet.model.Json;
import duet.model.Shipping;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@link BoundsBench} shows, with an archive and a heap that are both much smaller. */
final class BoundedArchiveTest {
    private static final int TABLES = 600;

    @Test
    void planningVerifyingAndExpiringHoldLittleOfAnArchive(@TempDir Path folder) throws IOException {
        try (Archive archive = new Archive(ArchiveLocation.plain(folder))) {
            archive.create();
        }
        SyntheticArchive synthetic = new SyntheticArchive(folder);
        synthetic.addDailyVersions(TABLES);
        synthetic.addWideVersions(50, 15_000);

        String out = Cli.run(new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/java",
                        "-Xmx32m",
                        "-XX:+UseSerialGC",
                        "-XX:MarkSweepAlwaysCompactCount=1",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-cp",
                        System.getProperty("java.class.path"),
                        getClass().getName(),
                        folder.toString()))
                .ok();

        HeldKb held = Json.read(out, HeldKb.class);
        // With everything in memory, they come to 1,800, 5,600 and 7,600.
        assertThat(held.plan()).isLessThan(1200);
        assertThat(held.verification()).isLessThan(2500);
        assertThat(held.expiry()).isLessThan(2500);
    }

    /** How much more of the heap is in use at the height of each than after it. */
    record HeldKb(long plan, long verification, long expiry) {}

    public static void main(String[] arguments) {
        Retention half = new Retention(SyntheticArchive.HALF_THE_DAYS, 0, 0, 0, Duration.ZERO);
        System.out.println(Json.write(Archive.read(
                new ArchiveLocation(arguments[0], null, null, null, half, null, Shipping.AUTO),
                archive -> new HeldKb(
                        heldBy(height -> plan(archive, height)),
                        heldBy(height -> Verification.run(
                                archive, (done, total) -> height.run(), damage -> checkState(false, damage))),
                        heldBy(height -> checkState(new Expiry(archive, Instant.now(), false)
                                        .run(version -> height.run())
                                        .versions()
                                == TABLES * SyntheticArchive.DAYS / 2))))));
    }

    private static void plan(Archive archive, Runnable height) throws IOException {
        Moment moment = Moment.at(archive, Instant.MAX);
        List<Archived> tables = moment.tables(table -> true);
        moment.requireChunks(tables);
        height.run();
        checkState(tables.size() == TABLES + 1);
    }

    private static long heldBy(SideBySide.Step<Runnable> work) throws IOException {
        AtomicLong height = new AtomicLong();
        work.on(() -> height.updateAndGet(known -> known > 0 ? known : liveKb()));
        checkState(height.get() > 0);
        return height.get() - liveKb();
    }

    private static long liveKb() {
        System.gc();
        return (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()) >> 10;
    }
}
