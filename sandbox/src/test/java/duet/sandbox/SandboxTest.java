package duet.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SandboxTest {
    @TempDir
    Path dir;

    private Sandbox sandbox;

    @AfterEach
    void down() {
        if (sandbox != null) {
            sandbox.down();
        }
    }

    @Test
    void aShellThatSourcesEnvReachesBothSitesWhateverTheFolderIsCalled() throws Exception {
        Folders.claim(dir);
        sandbox = Sandbox.up(dir.resolve("it's 100% $(odd) #1"), SandboxOptions.of(Engine.POSTGRESQL));

        String script = ". \"$0\"/env; test -f \"$DUET_CONFIG\" && for url in \"$MAIN_URL\" \"$RESERVE_URL\";"
                + " do \"$1\"/psql -XAtc 'show port' \"$url\"; done";
        assertThat(run(
                        "sh",
                        "-c",
                        script,
                        sandbox.dir().toString(),
                        sandbox.main().bin().toString()))
                .isEqualTo(sandbox.main().port() + "\n" + sandbox.reserve().port());
        assertThat(query(sandbox.state(), "select current_database()")).isEqualTo("duet");
        assertThat(ssh("jump-main", "127.0.0.1", "id -un")).isEqualTo(sandbox.osUser());
        assertThatThrownBy(() -> DriverManager.getConnection(sandbox.main().jdbcUrl() + "wrong"))
                .hasMessageContaining("password authentication failed");
    }

    @Test
    void serversComeBackOnTheirPortsAndDownEndsEvenFrozenAndOrphanedProcesses() throws Exception {
        sandbox = Sandbox.up(dir, SandboxOptions.of(Engine.POSTGRESQL));
        Sandbox opened = Sandbox.open(dir);
        opened.server("reserve").kill();
        opened.server("reserve").start();
        opened.server("sshd-main").stop();
        opened.server("sshd-main").start();
        assertThat(query(sandbox.reserve(), "select 1")).isEqualTo("1");

        long orphan = Long.parseLong(ssh("sshd-main", "127.0.0.1", "setsid sleep 600 >/dev/null 2>&1 & echo $!"));
        opened.server("main").freeze();
        opened.server("sshd-main").freeze();
        List<ProcessHandle> all = opened.servers().stream()
                .flatMap(server -> server.processes().stream())
                .toList();
        assertThat(all).extracting(ProcessHandle::pid).contains(orphan);

        opened.down();

        // A process that has ended has no command any more, even before its parent collects it.
        assertThat(all).allMatch(process -> process.info().command().isEmpty());
    }

    @Test
    void foldersThatHoldSomethingElseAreRefused() throws IOException {
        Files.writeString(dir.resolve("notes.txt"), "mine");

        assertThatThrownBy(() -> Sandbox.up(dir, SandboxOptions.of(Engine.POSTGRESQL)))
                .hasMessageContaining("not an empty folder");
        assertThatThrownBy(() -> Sandbox.open(dir)).hasMessageContaining("not a sandbox");
        assertThat(dir.toFile().list()).containsExactly("notes.txt");
    }

    @Test
    void greenplumSegmentsHaveHostsOfTheirOwnAndMirrorsThatTakeOver() throws Exception {
        assumeTrue(Engine.GREENPLUM.installed(), "Greenplum is not installed");
        sandbox = Sandbox.up(
                dir,
                SandboxOptions.of(Engine.GREENPLUM)
                        .withSegments(2, 1)
                        .withHostPerSegment()
                        .withMirrors());
        Endpoint main = sandbox.main();
        String hosts =
                "select string_agg(hostname, ' ' order by content) from gp_segment_configuration where role = 'p'";
        assertThat(query(main, hosts)).isEqualTo("127.0.0.1 127.0.0.2 127.0.0.3");
        assertThat(ssh("sshd-main", "127.0.0.3", "id -un")).isEqualTo(sandbox.osUser());
        query(main, "create table t as select generate_series(1, 100) id distributed by (id)");
        // A catalog that joins a distributed table is read by a process that logs in to the coordinator itself.
        assertThat(query(main, "select count(*) from t join pg_class c on c.relnatts = t.id and c.relname = 't'"))
                .isEqualTo("1");

        sandbox.server("main-seg0").stop();

        await().atMost(Duration.ofMinutes(1)).ignoreExceptions().untilAsserted(() -> {
            query(main, "select gp_request_fts_probe_scan()");
            assertThat(query(main, "select count(*) from t")).isEqualTo("100");
        });
        assertThat(query(main, hosts)).isEqualTo("127.0.0.1 127.0.0.3 127.0.0.3");
    }

    @Test
    void aLoneClusterLeavesNothingBehind() throws SQLException {
        Endpoint endpoint;
        try (Cluster cluster = Cluster.start(Engine.POSTGRESQL)) {
            endpoint = cluster.endpoint();
            assertThat(query(endpoint, "show server_encoding")).isEqualTo("UTF8");
        }
        assertThat(Loopback.answers(endpoint.port())).isFalse();
        assertThat(endpoint.passwordFile()).doesNotExist();
    }

    private String ssh(String server, String host, String command) throws Exception {
        return run(
                "ssh",
                "-F",
                "none",
                "-i",
                "ssh/client_key",
                "-oBatchMode=yes",
                "-oStrictHostKeyChecking=yes",
                "-oUserKnownHostsFile=ssh/known_hosts",
                "-p" + sandbox.server(server).port(),
                sandbox.osUser() + "@" + host,
                command);
    }

    private String run(String... command) throws Exception {
        Process process = new ProcessBuilder(command)
                .directory(sandbox.dir().toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    private static String query(Endpoint endpoint, String sql) throws SQLException {
        try (Connection connection = endpoint.connect();
                Statement statement = connection.createStatement()) {
            return statement.execute(sql) && statement.getResultSet().next()
                    ? statement.getResultSet().getString(1)
                    : "";
        }
    }
}
