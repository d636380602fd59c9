package duet.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Links, disks and destinations that go away and come back. */
class OutageIT extends OnBothEngines {
    private static final String REFILL =
            "truncate @.%1$s; insert into @.%1$s select g, md5(random()::text) from generate_series(1, %2$d) g; select duet.enqueue('@.%1$s')";

    @BeforeEach
    void createTables() {
        duet.onMain(sql("create table @.a (id int, v text); create table @.b (like @.a)"));
        duet.replicate(table("a"), table("b"));
    }

    @Test
    void aCutTransferResumesAtTheFirstMissingChunk() {
        duet.onMain(IntStream.range(0, 6)
                .mapToObj(n -> sql(
                        "create table @.t" + n + " as select g, md5(random()::text) from generate_series(1, 20000) g"))
                .collect(joining(";")));
        Wire link = duet.wiring.link;
        link.slowTo(1_000_000);
        long start = link.carried();
        duet.onMain(sql("select duet.enqueue_group(array['@.t0', '@.t1', '@.t2', '@.t3', '@.t4', '@.t5'])"));
        duet.eventually(() -> assertThat(link.carried() - start).isGreaterThan(1_400_000));
        link.cut();
        duet.awaitError(table("t0"), "Duet keeps trying");
        long beforeResuming = link.carried();
        link.mend();
        duet.assertSettled(schema);
        long total = Iterables.getLast(Oracle.manifests(duet.sandbox.archive())).findValues("bytes").stream()
                .mapToLong(JsonNode::asLong)
                .sum();
        assertThat(link.carried() - beforeResuming).isLessThan(total - 700_000);
    }

    @Test
    void aSilentLinkIsGivenUpAndEtlNeverNotices() {
        duet.wiring.link.silence();
        duet.onMain(sql(REFILL.formatted("a", 1000)));
        duet.awaitError(table("a"), "nothing arrived over the link");
        duet.onMain(sql("begin; lock @.a nowait; " + REFILL.formatted("a", 2000) + "; commit"));
        duet.wiring.mend();
        duet.assertSettled(schema);
    }

    @Test
    void aCrawlingLinkIsNotTakenForASilentOne() {
        duet.wiring.link.slowTo(60_000);
        duet.onMain(sql(REFILL.formatted("a", 22_000)));
        duet.assertSettled(schema);
        assertThat(duet.askState(sql("select message from step where message is not null and '@.a' = any (tables)")))
                .isEmpty();
    }

    @Test
    void aStandbyThatWasAwayLoadsOnlyTheNewestVersionWhileTheArchiveKeptUp() {
        duet.wiring.toReserve.cut();
        for (int round = 1; round <= 3; round++) {
            duet.onMain(sql(REFILL.formatted("a", round)));
            awaitCaughtUp("archive", round);
        }
        duet.awaitError(table("a"), "cannot reach site reserve");
        duet.wiring.mend();
        duet.assertSettled(schema);
        assertThat(
                        duet.askState(
                                sql(
                                        "select row_count from step where stage = 'RESTORE' and outcome = 'DONE' and tables = '{@.a}' order by id")))
                .isEqualTo("0\n3");
    }

    @Test
    void anArchiveThatIsAwayIsEvictedFromTheFullSpoolAndItsGapIsRecorded() throws IOException {
        reconfigure(config -> config.replace("min_free:", "quota: 1MB, min_free:"));
        Path chunks = duet.sandbox.archive().resolve("chunks");
        Files.createDirectories(chunks);
        Files.setOwner(chunks, Files.getOwner(duet.sandbox.archive()));
        Files.setPosixFilePermissions(chunks, PosixFilePermissions.fromString("r-x------"));
        try {
            for (int round = 1; round <= 4; round++) {
                duet.onMain(sql(REFILL.formatted(round == 1 ? "b" : "a", 20_000)));
                awaitCaughtUp("reserve", round);
                duet.awaitError(table(round == 1 ? "b" : "a"), "");
                assertThat(Leftovers.spooled(duet.sandbox.main()).stream()
                                .filter(Files::isRegularFile)
                                .mapToLong(file -> file.toFile().length())
                                .sum())
                        .isLessThanOrEqualTo(1 << 20);
            }
            assertThat(duet.log())
                    .contains("of site main", "cannot write to the archive", chunks.toString(), "its quota is 1.0 MB");
        } finally {
            Files.setPosixFilePermissions(chunks, PosixFilePermissions.fromString("rwxr-x---"));
        }
        duet.assertSettled(schema);
        assertThat(duet.duet("archive", "list", table("b")).ok()).contains("gap: never got");
    }

    @ParameterizedTest
    @ValueSource(strings = {"main", "reserve"})
    void aSpoolWhoseDiskIsAtItsFloorSaysSoAndResumesWhenThereIsRoom(String site) throws IOException {
        Path filler = duet.sandbox.dir().resolve("filler");
        long floor = Files.getFileStore(duet.sandbox.dir()).getUsableSpace() - (4L << 30);
        reconfigure(config -> config.replaceFirst("(" + site + "/spool\\W*min_free: )\\w+", "$1" + floor + "B"));
        Cli.run(new ProcessBuilder("fallocate", "-l", "8G", filler.toString())).ok();
        try {
            duet.onMain(sql(REFILL.formatted("a", 1000)));
            duet.awaitError(
                    table("a"),
                    "of site " + site + ": the spool " + duet.sandbox.dir().resolve(site + "/spool")
                            + " is full: its disk has");
        } finally {
            Files.delete(filler);
        }
        duet.assertSettled(schema);
    }

    /** Waits until a destination has taken this many versions that have rows. */
    private void awaitCaughtUp(String destination, int versions) {
        duet.eventually(() -> assertThat(Integer.parseInt(
                        duet.askState(sql("select count(*) from step where outcome = 'DONE' and stage <> 'TRANSPORT'"
                                + " and row_count > 0 and tables && '{@.a,@.b}' and destination = '" + destination
                                + "'"))))
                .isGreaterThanOrEqualTo(versions));
    }
}
