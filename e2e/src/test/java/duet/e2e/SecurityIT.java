package duet.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The claims of docs/security.md that concern logins and secrets. They do not depend on the engine. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SecurityIT {
    private final AtomicInteger values = new AtomicInteger();
    private Installation duet;
    private Path dir;

    @BeforeAll
    void start() {
        duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL));
        dir = duet.sandbox.dir();
        duet.onMain("create table t as select 0 id");
    }

    @AfterEach
    void restore() {
        duet.stopControllers();
        duet.configure(config -> config);
    }

    @AfterAll
    void stop() {
        if (duet != null) {
            duet.close();
        }
    }

    @Test
    void anUnknownOrChangedHostKeyIsRefusedUntilThePrintedCommandTrustsIt() throws IOException {
        Path knownHosts = duet.sandbox.knownHosts();
        String all = Files.readString(knownHosts);
        String jump = "]:" + duet.sandbox.server("jump-reserve").port() + " ";
        String own = all.lines().filter(line -> line.contains(jump)).findFirst().orElseThrow();
        String others = all.lines()
                .filter(line -> !line.contains(jump))
                .map(line -> line + "\n")
                .collect(joining());
        String fingerprint =
                sh("echo '" + own + "' | ssh-keygen -lf - | cut -d' ' -f2").strip();
        Map<String, String> files = Map.of(
                "is unknown",
                others,
                "has changed",
                others + own.split(" ")[0] + " "
                        + others.split(" ", 2)[1].lines().findFirst().orElseThrow() + "\n");
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.writeString(knownHosts, file.getValue());
            duet.startController();
            change();
            duet.awaitError("public.t", file.getKey() + ". Its fingerprint is " + fingerprint);
            sh(duet.askState("select error from task where error is not null")
                    .replaceAll("(?s).*trust it with: | +Duet keeps trying.*", ""));
            duet.assertSettled("public");
            duet.stopControllers();
        }
    }

    @Test
    @Tag("long")
    void aKeyWithAPassphraseWorksAndNoSecretShowsAnywhere() throws IOException {
        sh("cp " + duet.sandbox.clientKey()
                + " locked; ssh-keygen -qp -N 'open sesame' -f locked; echo 'open sesame' > passphrase");
        duet.configure(config -> config.replaceFirst("key_file: [^,]*", "key_file: locked"));
        assertThat(duet.duet("init").err()).contains("needs a passphrase");
        duet.configure(
                config -> config.replaceFirst("key_file: [^,]*", "key_file: locked, passphrase_file: passphrase"));
        duet.startController();
        change();
        duet.assertSettled("public");

        String everything = duet.log()
                + duet.duet("sync-schema").ok()
                + duet.duet("status", "--json").ok()
                + duet.duet("history").ok()
                + Oracle.manifests(duet.sandbox.archive())
                + ProcessHandle.allProcesses()
                        .map(process -> process.info().commandLine().orElse(""))
                        .collect(joining("\n"));
        assertThat(everything)
                .contains("/agent/")
                .doesNotContain("open sesame", duet.sandbox.main().password().value());
        assertThat(sh("find main/spool reserve/spool -mindepth 1 -perm /077")).isEmpty();
    }

    @Test
    void anSshAgentSignsForTheControllerAndForTheHosts() throws IOException {
        Process agent = new ProcessBuilder(
                        "ssh-agent", "-D", "-a", dir.resolve("agent.sock").toString())
                .start();
        try {
            duet.eventually(() -> sh("cp " + duet.sandbox.clientKey() + " own; SSH_AUTH_SOCK=agent.sock ssh-add own"));
            duet.configure(config -> config.replaceFirst("key_file: [^,]*,", ""));
            duet.startController(
                    Map.of("SSH_AUTH_SOCK", dir.resolve("agent.sock").toString()));
            change();
            duet.assertSettled("public");
        } finally {
            agent.destroy();
        }
    }

    @Test
    void sessionsUsePgpassAndVerifyFullAndGoThroughTheJumpHosts() {
        String data = duet.askReserve("show data_directory");
        for (String name : List.of(data + "/server", "stranger")) {
            sh(
                    "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=reserve -addext subjectAltName=IP:127.0.0.1 -keyout "
                            + name + ".key -out " + name + ".crt");
        }
        sh("chown --reference=" + data + " " + data + "/server.*; chmod 600 " + data + "/server.key");
        duet.onReserve("alter system set ssl = on");
        duet.onReserve("select pg_reload_conf()");
        Function<String, UnaryOperator<String>> trusting = certificate -> config -> config.replaceFirst(
                "(port: " + duet.sandbox.reserve().port() + ", [^}]*), password_file: [^}]*}",
                "$1, sslmode: verify-full, sslrootcert: " + certificate + "}\n    controller_uses_jump_hosts: true");
        duet.configure(trusting.apply("stranger.crt"));
        assertThat(duet.duet("init").err()).contains("cannot reach site reserve", "trust anchors");

        duet.configure(trusting.apply(data + "/server.crt"));
        duet.startController(duet.sandbox.reserve().environment());
        change();
        duet.assertSettled("public");
        assertThat(
                        duet.askReserve(
                                "select distinct ssl from pg_stat_ssl join pg_stat_activity using (pid) where application_name like 'duet%'"))
                .isEqualTo("t");
        duet.sandbox.server("jump-reserve").stop();
        try {
            assertThat(duet.duet("init").err()).contains("cannot reach site reserve", "cannot log in to");
        } finally {
            duet.sandbox.server("jump-reserve").start();
        }
    }

    @Test
    void aPreinstalledAgentIsRunOnlyIfItHasTheRightHash() {
        sh("cp main/spool/agent/*.jar good.jar; cp good.jar bad.jar; echo >> bad.jar; chmod 644 *.jar");
        duet.configure(config ->
                config.replace("    ssh_user:", "    agent_jar: " + dir.resolve("bad.jar") + "\n    ssh_user:"));
        assertThat(duet.duet("init").err()).contains("bad.jar is missing or is not this release's agent");
        duet.configure(config ->
                config.replace("    ssh_user:", "    agent_jar: " + dir.resolve("good.jar") + "\n    ssh_user:"));
        duet.duet("init").ok();
    }

    @Test
    void anUnreachableHostIsNamedAndAWrongConfigurationExitsWithTwo() {
        duet.sandbox.server("sshd-main").stop();
        try {
            Cli.Result result = duet.duet("init");
            assertThat(result.status()).isEqualTo(1);
            assertThat(result.err())
                    .contains("host 127.0.0.1 of site main", "Connection refused")
                    .hasLineCount(1);
        } finally {
            duet.sandbox.server("sshd-main").start();
        }
        duet.configure(config -> config + "colour: red\n");
        assertThat(duet.duet("run").status()).isEqualTo(2);
    }

    private void change() {
        duet.onMain("update t set id = " + values.incrementAndGet() + "; select duet.enqueue('public.t')");
    }

    private String sh(String script) {
        return Cli.run(new ProcessBuilder("sh", "-ec", script).directory(dir.toFile()))
                .ok();
    }
}
