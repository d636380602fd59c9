package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever happens to rows between the two servers is found before the standby commits. */
class DamageIT extends OnBothEngines {
    @BeforeEach
    void createTable() {
        duet.onMain(
                sql(
                        "create table @.t as select g id, md5(g::text) v from generate_series(1, 200) g [[distributed by (id)]]"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"flipped", "shortened", "missing"})
    void aChunkDamagedOnTheStandbyIsSentAgain(String damage) {
        try (Wire.Pause load = duet.wiring.toReserve.pauseBefore("CREATE TABLE " + quoted("t"))) {
            duet.enqueue(table("t"));
            load.awaitReached();
            spoil(duet.sandbox.reserve(), damage);
        }
        duet.assertSettled(schema);
        assertThat(errors()).contains("chunk", "sent again").doesNotContain("dumped again");
    }

    @ParameterizedTest
    @ValueSource(strings = {"flipped", "missing"})
    void aChunkDamagedOnThePrimaryIsDumpedAgain(String damage) {
        try (Wire.Pause transport = duet.wiring.pauseBeforeTransport(table("t"))) {
            duet.enqueue(table("t"));
            transport.awaitReached();
            spoil(duet.sandbox.main(), damage);
        }
        duet.assertSettled(schema);
        assertThat(errors()).contains("chunk", "dumped again");
    }

    @Test
    void aSliceCutAtARowsEndOnItsWayOutIsNoticed() {
        makeLarge();
        try (Wire.Pause dump = duet.wiring.toMain.pauseBefore("copy " + quoted("t"))) {
            duet.enqueue(table("t"));
            dump.awaitReached();
            intercept(duet.sandbox.main(), firstRows(19, "\\377\\377") + " < \"$server\" > \"$agent\"");
        }
        duet.assertSettled(schema);
        assertThat(errors()).contains("the server wrote 200 rows");
    }

    @Test
    void aSliceCutAtARowsEndOnItsWayInIsNoticed() {
        makeLarge();
        try (Wire.Pause load = duet.wiring.toReserve.pauseBefore("copy " + quoted("t"))) {
            duet.enqueue(table("t"));
            load.awaitReached();
            intercept(duet.sandbox.reserve(), firstRows(0, "") + " < \"$agent\" > \"$server\"");
        }
        duet.assertSettled(schema);
        assertThat(errors()).contains("the manifest says 200");
    }

    @Test
    void aTableRefilledJustBeforeTheDumpsLockIsNotSeenEmpty() {
        try (Wire.Pause lock = duet.wiring.toMain.pauseBefore("access share mode nowait")) {
            duet.enqueue(table("t"));
            lock.awaitReached();
            duet.onMain(sql("truncate @.t; insert into @.t values (1, 'refilled')"));
        }
        duet.assertSettled(schema);
        assertThat(errors()).isEmpty();
    }

    @Test
    void aSchemaSwappedDuringTheDumpIsNoticed() {
        duet.onMain("create schema " + schema + "_new; create table " + schema
                + "_new.t as select 1 id, 'swapped'::text v");
        try (Wire.Pause dump = duet.wiring.toMain.pauseBefore("copy " + quoted("t"))) {
            duet.enqueue(table("t"));
            dump.awaitReached();
            duet.onMain("alter schema %1$s rename to %1$s_old; alter schema %1$s_new rename to %1$s".formatted(schema));
        }
        duet.assertSettled(schema);
        assertThat(errors()).contains("replaced during the dump");
    }

    @Test
    void aSmallTablesFileCutAtARowsEndIsNoticed() throws IOException {
        try (Wire.Pause load = duet.wiring.toReserve.pauseBefore("copy " + quoted("t"))) {
            duet.enqueue(table("t"));
            load.awaitReached();
            Path file = Leftovers.spooled(duet.sandbox.reserve()).stream()
                    .filter(path -> path.getFileName().toString().matches("\\w{16}_\\d+_-1.*"))
                    .findFirst()
                    .orElseThrow();
            Files.write(file, Files.readAllLines(file).subList(0, 10));
        }
        duet.assertSettled(schema);
        assertThat(errors()).contains("the manifest says 200");
    }

    /** Only a large table goes through pipes. */
    private void makeLarge() {
        duet.onMain(sql("alter table @.t alter v set storage external; update @.t set v = repeat(v, 1500)"));
    }

    /** Passes on ten rows of a large table, and reads the rest. PostgreSQL's are binary, and all of one size. */
    private String firstRows(int headerBytes, String trailer) {
        return engine == Engine.GREENPLUM
                ? "sed -n 1,10p"
                : "{ head -c %d; printf '%s'; cat > /dev/null; }"
                        .formatted(headerBytes + 10 * (2 + 4 + 4 + 4 + 32 * 1500), trailer);
    }

    private String errors() {
        return duet.askState(
                "select message from step where message is not null and '" + table("t") + "' = any (tables)");
    }

    private void spoil(Endpoint site, String damage) {
        Path chunk = Leftovers.spooled(site).stream()
                .filter(file -> file.toString().endsWith(".zst"))
                .max(Comparator.comparing(file -> file.toFile().lastModified()))
                .orElseThrow();
        Unchecked.run(() -> {
            byte[] bytes = Files.readAllBytes(chunk);
            bytes[bytes.length / 2] ^= damage.equals("flipped") ? 1 : 0;
            Files.write(chunk, Arrays.copyOf(bytes, bytes.length - (damage.equals("shortened") ? 1 : 0)));
            if (damage.equals("missing")) {
                Files.delete(chunk);
            }
        });
    }

    /** Puts a filter between the agent, which already waits at one of the job's pipes, and the server. */
    private void intercept(Endpoint site, String filter) {
        Unchecked.run(() -> Thread.sleep(500));
        Path pipe = Leftovers.spooled(site).stream()
                .filter(file -> file.getFileName().toString().matches("\\w{16}_\\d+_(-1|0)"))
                .findFirst()
                .orElseThrow();
        Cli.run(new ProcessBuilder(
                        "sh",
                        "-c",
                        "server=$0 agent=$0.agent; mv \"$server\" \"$agent\"; mkfifo -m 666 \"$server\"; (" + filter
                                + "; rm -f \"$agent\") >/dev/null 2>&1 &",
                        pipe.toString()))
                .ok();
    }
}
