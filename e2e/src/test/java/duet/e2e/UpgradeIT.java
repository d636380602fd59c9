package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Starts from what a release wrote: see bin/upgrade-fixture. */
class UpgradeIT {
    private static final Path WRITTEN = Path.of("src/test/resources/duet/e2e/releases/0.2.0");
    private static final String VERSIONS = "select table_name, version from duet.freshness order by 1";

    @Test
    void aControllerCarriesOnWithAllThatRelease020Stored() {
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL))) {
            replaceWithTheFixture(duet);
            duet.onMain("create publication everything for all tables");
            // That release could miss a write.
            duet.onReserve("delete from delivered where id > 1");
            // With no dumps, only what waits in the spools can arrive. History is kept for a limited time.
            Disaster.run(duet.sandbox.state(), """
                    set search_path = duet_state;
                    insert into pause values ('BACKUP', '');
                    insert into upkeep values ('reserve', 'public.delivered', false);
                    update step set finished_at = now()""");
            String history = duet.askState("select id, stage, tables, version from step order by id");
            assertThat(duet.duet("archive", "list", "--points").ok()).contains("before");

            duet.startController();
            duet.eventually(() -> assertThat(duet.askReserve(VERSIONS))
                    .isEqualTo("public.arrived|1.4\npublic.delivered|1.2\npublic.dumped|1.5"));
            assertThat(duet.askReserve("select (select count(*) from arrived), (select count(*) from dumped)"))
                    .isEqualTo("4|4");
            duet.eventually(() -> assertThat(
                            duet.askReserve("select count(*) from pg_statistic where starelid = 'delivered'::regclass"))
                    .isEqualTo("1"));
            assertThat(duet.askState("select id, stage, tables, version from step order by id"))
                    .startsWith(history);
            assertThat(duet.duet("history", "public.delivered").ok()).contains("1.2");

            duet.duet("resume").ok();
            duet.assertSettled("public");
            assertHasOneId(duet);
            assertThat(duet.duet("archive", "list", "public.arrived").ok()).contains("1.1", "1.4");
            duet.duet("archive", "verify").ok();
            duet.duet(
                            "archive",
                            "restore",
                            "public.arrived",
                            "--point",
                            "before",
                            "--to",
                            "reserve",
                            "--as",
                            "public.earlier")
                    .ok();
            assertThat(duet.askReserve("select count(*) from earlier")).isEqualTo("3");
        }
    }

    private static void assertHasOneId(Installation duet) {
        String id = duet.askMain("select id from duet.installation");
        assertThat(id).isNotEmpty().isEqualTo(duet.askReserve("select id from duet.installation"));
        assertThat(duet.askState("select installation from controller")).contains(id);
        assertThat(List.of(
                        duet.sandbox.archive().resolve("duet-archive.json"),
                        duet.sandbox.main().spool().resolve("installation.json"),
                        duet.sandbox.reserve().spool().resolve("installation.json")))
                .allSatisfy(file -> assertThat(file).content().contains(id));
    }

    private static void replaceWithTheFixture(Installation duet) {
        load(duet.sandbox.main(), "duet", "main.sql");
        load(duet.sandbox.reserve(), "duet", "reserve.sql");
        load(duet.sandbox.state(), "duet_state", "state.sql");
        copy("archive", duet.sandbox.archive());
        copy("spool-main", duet.sandbox.main().spool());
        copy("spool-reserve", duet.sandbox.reserve().spool());
    }

    private static void load(Endpoint server, String schema, String dump) {
        ProcessBuilder psql = new ProcessBuilder(
                server.bin().resolve("psql").toString(),
                "--dbname=" + server.url(),
                "-q",
                "-v",
                "ON_ERROR_STOP=1",
                "-c",
                "set default_transaction_read_only = off",
                "-c",
                "drop schema " + schema + " cascade",
                "-f",
                WRITTEN.resolve(dump).toString());
        psql.environment().putAll(server.environment());
        Cli.run(psql).ok();
    }

    private static void copy(String folder, Path to) {
        Unchecked.run(() -> MoreFiles.deleteDirectoryContents(to, RecursiveDeleteOption.ALLOW_INSECURE));
        Cli.run(new ProcessBuilder("cp", "-R", WRITTEN.resolve(folder) + "/.", to.toString()))
                .ok();
        // As root, the sandbox runs under another account.
        Cli.run(new ProcessBuilder("chown", "-R", "--reference=" + to, to.toString()))
                .ok();
    }
}
