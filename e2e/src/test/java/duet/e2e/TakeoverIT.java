package duet.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.sandbox.Loopback;
import duet.sandbox.Sandbox;
import duet.sandbox.SandboxOptions;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A site's database has several hosts, and a replica takes over. */
@Tag("long")
class TakeoverIT {
    @Test
    void aPromotedReplicaThatLacksTheLastCommitsIsFollowedWithNoEdit() {
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL));
                Replica ofMain = new Replica(duet.sandbox, duet.sandbox.main());
                Replica ofReserve = new Replica(duet.sandbox, duet.sandbox.reserve())) {
            duet.configure(text -> ofReserve
                    .addTo(ofMain.addTo(text))
                    .replace("  reserve:\n", "  reserve:\n    controller_uses_jump_hosts: true\n"));
            duet.startController();
            duet.onMain("create table t as select 1 id");
            duet.replicate("public.t");
            ofMain.copyNow();
            // More versions than the numbers that the server logs ahead.
            duet.onMain(IntStream.range(0, 50)
                            .mapToObj(n -> "create table lost" + n + " (id int);")
                            .collect(joining())
                    + "select duet.enqueue(tablename) from pg_tables where schemaname = 'public'");
            duet.awaitDelivery();
            duet.onMain("insert into t values (2)");
            duet.replicate("public.t");

            // The old server goes on running, and is the first in the list.
            ofMain.promote();
            ofMain.ask("insert into t values (3), (4) returning duet.enqueue('t')");
            duet.eventually(() ->
                    assertThat(duet.askReserve("select id from t order by 1")).isEqualTo("1\n3\n4"));

            ofReserve.copyNow();
            ofMain.ask("insert into t values (5) returning duet.enqueue('t')");
            duet.eventually(
                    () -> assertThat(duet.askReserve("select count(*) from t")).isEqualTo("4"));
            duet.sandbox.server("reserve").stop();
            ofReserve.promote();
            duet.eventually(
                    () -> assertThat(ofReserve.ask("select count(*) from t")).isEqualTo("4"));
            duet.duet("sync-schema").ok();

            ofMain.close();
            duet.eventually(
                    () -> assertThat(duet.duet("status", "--check").err()).contains("has taken over from that"));
            assertThat(ofReserve.ask("select count(*) from t")).isEqualTo("4");
            for (String command : List.of("sync-schema", "verify")) {
                Cli.Result refused = duet.duet(command);
                assertThat(refused.status()).isNotZero();
                assertThat(refused.err()).contains("has taken over from that");
            }
            duet.duet("init", "--adopt").ok();
            duet.onMain("select duet.enqueue('t')");
            duet.eventually(() ->
                    assertThat(ofReserve.ask("select id from t order by 1")).isEqualTo("1\n2"));
        }
    }

    @Test
    void aReplacedServerThatComesBackAtTheSameAddressIsRefused() {
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL));
                Replica successor = new Replica(duet.sandbox, duet.sandbox.main())) {
            duet.startController();
            duet.onMain("create role clerk; create table t as select 1 id; grant select on t to clerk");
            duet.duet("sync-schema").ok();
            duet.replicate("public.t");
            successor.copyNow();
            duet.sandbox.server("main").stop();
            successor.promote();
            successor.takeOverThePort();
            duet.onMain("revoke select on t from clerk; insert into t values (2); select duet.enqueue('t')");
            String held = "select count(*), has_table_privilege('clerk', 't', 'select') from t";
            duet.eventually(() -> assertThat(duet.askReserve(held)).isEqualTo("2|f"));

            successor.close();
            duet.sandbox.server("main").start();
            duet.onMain("select setval('duet.version_sequence', 1000000), duet.enqueue('t')");
            assertThat(duet.duet("sync-schema").err()).contains("has taken over from that");
            assertThat(duet.duet("check").status()).isNotZero();
            duet.eventually(
                    () -> assertThat(duet.duet("status", "--check").err()).contains("has taken over from that"));
            assertThat(duet.askReserve(held)).isEqualTo("2|f");
        }
    }

    /** A server that starts from a copy of another's files, and gets nothing after that. */
    private static final class Replica implements AutoCloseable {
        private final Sandbox sandbox;
        private final Endpoint of;
        private final Path data;
        private final int port = Loopback.freePort();

        Replica(Sandbox sandbox, Endpoint of) {
            this.sandbox = sandbox;
            this.of = of;
            data = of.spool().resolveSibling("replica");
        }

        String addTo(String config) {
            return config.replace(
                    "host: 127.0.0.1, port: " + of.port() + ",",
                    "host: [127.0.0.1, '127.0.0.1:" + port + "'], port: " + of.port() + ",");
        }

        void copyNow() {
            run("pg_basebackup", "-R", "-c", "fast", "-N", "-D", data.toString(), "-d", of.url())
                    .ok();
            run(
                            "pg_ctl",
                            "start",
                            "-D",
                            data.toString(),
                            "-l",
                            data + ".log",
                            "-o",
                            "-p " + port + " -c primary_conninfo=")
                    .ok();
        }

        void promote() {
            run("pg_ctl", "promote", "-D", data.toString()).ok();
        }

        void takeOverThePort() {
            run("pg_ctl", "restart", "-D", data.toString(), "-l", data + ".log", "-o", "-p " + of.port())
                    .ok();
        }

        String ask(String sql) {
            return run("psql", "-Atc", sql, of.url().replace(":" + of.port(), ":" + port))
                    .ok()
                    .strip();
        }

        @Override
        public void close() {
            run("pg_ctl", "stop", "-m", "immediate", "-D", data.toString());
        }

        private Cli.Result run(String program, String... arguments) {
            List<String> line = new ArrayList<>(
                    sandbox.osUser().equals(System.getProperty("user.name"))
                            ? List.of()
                            : List.of(
                                    "setpriv",
                                    "--reuid",
                                    sandbox.osUser(),
                                    "--regid",
                                    sandbox.osUser(),
                                    "--clear-groups"));
            line.add(of.bin().resolve(program).toString());
            line.addAll(List.of(arguments));
            ProcessBuilder command = new ProcessBuilder(line).directory(new File("/"));
            command.environment().putAll(of.environment());
            return Cli.run(command);
        }
    }
}
