package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.archive.Archived;
import duet.archive.Moment;
import duet.archive.Verification;
import duet.archive.host.Archive;
import duet.archive.host.ArchiveLocation;
import duet.archive.host.Expired;
import duet.archive.host.Expiry;
import duet.archive.host.Retention;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@link BoundsBench} shows, with an archive and a heap that are both much smaller. */
final class BoundedArchiveTest {
    private static final int TABLES = 2500;

    @Test
    void anArchiveThatWouldNotFitInTheHeapIsPlannedVerifiedAndExpired(@TempDir Path folder) throws IOException {
        try (Archive archive = new Archive(ArchiveLocation.plain(folder))) {
            archive.create();
        }
        new SyntheticArchive(folder).addDailyVersions(TABLES);

        String out = Cli.run(new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/java",
                        "-Xmx20m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-cp",
                        System.getProperty("java.class.path"),
                        getClass().getName(),
                        folder.toString()))
                .ok();

        assertThat(out.lines())
                .containsExactly(
                        TABLES + " planned",
                        TABLES * SyntheticArchive.DAYS / 2 + " expired",
                        TABLES * SyntheticArchive.CHUNK.length + " bytes unused");
    }

    public static void main(String[] arguments) {
        Retention half = new Retention(SyntheticArchive.HALF_THE_DAYS, 0, 0, 0, Duration.ZERO);
        Expired expired = Archive.read(new ArchiveLocation(arguments[0], null, null, null, half, null), archive -> {
            plan(archive);
            Verification.run(archive, (done, total) -> {}, System.out::println);
            return new Expiry(archive, Instant.now(), false).run(version -> {});
        });
        System.out.println(expired.versions() + " expired\n" + expired.waitingBytes() + " bytes unused");
    }

    private static void plan(Archive archive) throws IOException {
        Moment moment = Moment.at(archive, Instant.MAX);
        List<Archived> tables = moment.tables(table -> true);
        moment.requireChunks(tables);
        System.out.println(tables.stream()
                        .filter(table -> table.table().name().equals(table.name()))
                        .count() + " planned");
    }
}
