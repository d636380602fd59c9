package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Restore points, expiry, repair and keys. None of it depends on the engine. */
@Tag("long")
class ArchiveCareIT {
    private static final String ROWS = "select * from sales order by id";

    private static Installation duet;
    private static Path plain;
    private static Path keys;

    @BeforeAll
    static void archiveThreeVersionsInTwoArchives() {
        duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL));
        plain = duet.sandbox.archive();
        keys = duet.sandbox.dir().resolve("keys.json");
        duet.duet("archive", "key", keys.toString()).ok();
        useKeys(", key_file: " + keys);
        duet.duet("init").ok();
        duet.onMain("""
                create table sales (id int, note text default E'a\\ttab') partition by range (id);
                create table sales_old partition of sales for values from (0) to (100);
                create table sales_new partition of sales for values from (100) to (200);
                create table forgotten (id int);
                insert into sales select generate_series(1, 150)""");
        duet.startController();
        for (int id = 151; id <= 153; id++) {
            duet.onMain("insert into sales values (" + id + ")");
            duet.replicate("public.sales");
        }
    }

    @AfterAll
    static void stop() {
        if (duet != null) {
            duet.close();
        }
    }

    @Test
    void theDailyPointTakesWhatNobodyEnqueuedAndExpiryKeepsSharedChunks() throws IOException {
        duet.eventually(() -> assertThat(
                        duet.askState(
                                "update schedule set ran_at = now() - interval '2 days' where chore = 'restore point in archive' returning 1"))
                .isEqualTo("1"));
        duet.eventually(
                () -> assertThat(duet.log()).containsPattern("archive: restore point daily-\\S+ holds 2 tables"));
        assertThat(duet.duet("status", "--json").json().get("destinations").findValues("bytes"))
                .hasSize(2);
        String point = duet.duet("archive", "list", "--points", "--json")
                .json()
                .findValue("name")
                .asText();
        duet.onMain("insert into sales values (154)");
        duet.replicate("public.sales");

        assertThat(duet.duet("archive", "expire", "--dry-run").ok())
                .contains("archive: would remove 2 versions", "vault: would remove 0 versions");
        long chunks = chunks();
        duet.duet("archive", "expire", "--yes").ok();
        assertThat(Oracle.manifests(plain)).hasSize(3);
        assertThat(chunks()).isEqualTo(chunks);
        duet.duet("archive", "expire", "--yes").ok();
        assertThat(chunks()).isEqualTo(3);

        duet.duet(
                        "archive",
                        "restore",
                        "public.sales",
                        "--archive",
                        "archive",
                        "--point",
                        point,
                        "--to",
                        "reserve",
                        "--as",
                        "public.at_point")
                .ok();
        assertThat(duet.askReserve("select count(*) from at_point")).isEqualTo("153");
    }

    @Test
    void damageIsNamedAndRepairedFromTheOtherArchive() throws IOException {
        JsonNode newest = Iterables.getLast(Oracle.manifests(plain));
        Files.writeString(Oracle.chunkOf(plain, newest), "rot");
        Files.delete(plain.resolve(
                "manifests/" + Oracle.manifests(plain).get(0).get("folder").asText() + ".json"));

        Cli.Result found = duet.duet("archive", "verify");
        assertThat(found.status()).isEqualTo(3);
        assertThat(found.out())
                .contains("version " + newest.get("folder").asText().split("-")[0] + " of public.sales", "is missing")
                .doesNotContain("in vault");
        duet.duet("archive", "verify", "--repair-from", "vault").ok();
        assertThat(duet.duet("archive", "verify").ok()).contains("No damage");
    }

    @Test
    void aWrongOrMissingKeyIsAClearError() {
        Path other = duet.sandbox.dir().resolve("other.json");
        duet.duet("archive", "key", other.toString()).ok();
        try {
            useKeys(", key_file: " + other);
            assertThat(duet.duet("archive", "list").err()).contains("wrong key file");
            useKeys("");
            assertThat(duet.duet("archive", "list").err()).contains("is encrypted");
        } finally {
            useKeys(", key_file: " + keys);
        }
    }

    @Test
    void theFormatPageRestoresATableThatWasDecryptedAfterAChangeOfKey() throws IOException {
        duet.duet("archive", "key", keys.toString()).ok();
        Path opened = duet.sandbox.dir().resolve("opened");
        duet.duet("archive", "decrypt", "--archive", "vault", "--into", opened.toString())
                .ok();
        Oracle.restoreByHand(opened, "public.sales", duet.sandbox.state());
        assertThat(duet.askState("select * from public.restored order by id")).isEqualTo(duet.askMain(ROWS));
    }

    private static void useKeys(String setting) {
        duet.configure(text -> text.replace(
                "archive: {directory: " + plain + "}",
                "archive: {directory: " + plain + ", keep: {everything_for: 0, grace: 0}}\n  vault: {directory: "
                        + plain + "/vault" + setting + "}"));
    }

    private static long chunks() throws IOException {
        try (Stream<Path> files = Files.walk(plain.resolve("chunks"))) {
            return files.filter(Files::isRegularFile).count();
        }
    }
}
