package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import duet.sandbox.Engine;
import duet.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What operators do from day to day. */
class OperationsIT extends OnBothEngines {
    @Test
    void theCheckPassesOnSoundSitesAndLeavesNothingBehind() {
        Cli.Result check = duet.duet("check");
        assertThat(check.ok() + check.err()).contains("every server process reaches its host's agent");
        duet.eventually(() -> assertThat(Leftovers.in(duet.sandbox)).isEmpty());
    }

    @Test
    void aPausedDestinationGetsNothingUntilItIsResumed() {
        duet.onMain(sql("create table @.t as select generate_series(1, 100) n"));
        duet.duet("pause", "--destination", "reserve", "--stage", "restore").ok();
        try {
            assertThat(duet.duet("enqueue", table("t"), "--wait", "--timeout", "3s")
                            .status())
                    .isEqualTo(4);
            assertThat(duet.askReserve("select count(*) from pg_tables where schemaname = '" + schema + "'"))
                    .isEqualTo("0");
        } finally {
            duet.duet("resume").ok();
        }
        duet.assertSettled(schema);
    }

    @Test
    void aListOfTablesMayBeSavedOnWindows(@TempDir Path folder) throws Exception {
        duet.onMain(sql("create table @.a as select 1 n; create table @.b as select 2 n"));
        Path list = Files.writeString(folder.resolve("tables.txt"), "\uFEFF" + sql("@.a\r\n\r\n@.B\r\n"));
        duet.duet("enqueue", "--file", list.toString(), "--wait").ok();
        duet.assertSettled(schema);
    }

    @Test
    void aWatchedTableIsCopiedWithoutARequest() {
        duet.onMain(sql("create table @.t as select generate_series(1, 100) n"));
        duet.replicate(table("t"));
        reconfigure(text -> text + sql("policies: [{tables: ['@.t'], watch: 1s}]\n"));
        duet.onMain(sql("insert into @.t values (101)"));
        duet.eventually(() ->
                assertThat(duet.askReserve(sql("select count(*) from @.t"))).isEqualTo("101"));
        duet.assertSettled(schema);
    }

    @Test
    void jsonLogsCarryTableAndVersion() {
        duet.stopControllers();
        duet.startController(Map.of(), "--log-format", "json");
        duet.onMain(sql("create table @.t as select 1 n"));
        duet.replicate(table("t"));
        duet.stopControllers();
        assertThat(duet.log().lines().filter(line -> line.contains(table("t"))))
                .isNotEmpty()
                .allSatisfy(line -> assertThat(
                                new ObjectMapper().readTree(line).get("mdc").toString())
                        .contains(table("t"), "\"1."));
    }

    @Test
    void theCheckFindsAnotherTimeZoneAndAMistypedPolicy() {
        duet.onMain(sql("create table @.sales (n int)"));
        duet.configure(text -> text + sql("policies: [{tables: ['@.sales', '@.slaes'], priority: 1}]\n"));
        duet.onReserve("alter system set timezone = 'Asia/Tokyo'");
        try {
            Cli.Result check = duet.duet("check");
            assertThat(check.status()).as(check.out()).isEqualTo(3);
            assertThat(check.out())
                    .contains("'Asia/Tokyo' in reserve", sql("no table matches @.slaes. Did you mean @.sales?"));
        } finally {
            duet.onReserve("alter system reset timezone");
        }
    }

    @Test
    void aLinkThatWasLeftOutIsNotMentionedOnceItIsMade() {
        assumeTrue(engine == Engine.POSTGRESQL, "Greenplum enforces no foreign keys");
        duet.onMain(
                sql("create table @.orders (id int primary key); create table @.lines (id int references @.orders)"));
        duet.replicate(table("lines"));
        duet.eventually(() -> Oracle.assertSame(duet.sandbox.main(), duet.sandbox.reserve(), schema));
        duet.assertSettled(schema);
        assertThat(duet.log()).contains(table("lines") + ": its link to");
        assertThat(duet.duet("status").ok()).doesNotContain(table("lines"));
    }

    @Test
    @Tag("long")
    void theCheckNamesABrokenRouteAndWhatToDo() {
        duet.wiring.link.cut();
        Cli.Result check = duet.duet("check");
        assertThat(check.status()).isEqualTo(1);
        assertThat(check.out())
                .containsPattern("FAILED +routes main to reserve: .* -> Open the way")
                .containsPattern("ok +copy main");
    }

    @Test
    void aFirstConfigurationNeedsOnlyItsSshKeysToPassTheCheck(@TempDir Path folder) throws IOException {
        Sandbox sandbox = duet.sandbox;
        Path file = folder.resolve("duet.yaml");
        Function<String, Cli.Result> run = words -> {
            ProcessBuilder command = Cli.command(file, words.split(" "));
            command.environment().putAll(sandbox.main().environment());
            return Cli.run(command);
        };
        String init = "init --primary " + sandbox.main().url() + " --standby "
                + sandbox.reserve().url() + " --state " + sandbox.state().url();
        run.apply(init).ok();
        assertThat(run.apply(init).err()).contains("exists already");
        Files.writeString(
                file,
                Files.readString(file)
                        .replaceFirst(
                                "#ssh: .*",
                                "ssh: {key_file: " + sandbox.clientKey() + ", known_hosts: " + sandbox.knownHosts()
                                        + "}")
                        .replaceFirst(
                                "#ssh_port: 22",
                                "ssh_port: " + sandbox.server("sshd-main").port())
                        .replaceFirst(
                                "#ssh_port: 22",
                                "ssh_port: " + sandbox.server("sshd-reserve").port())
                        .replaceAll(
                                "path: .*duet-spool-(\\w+).", "min_free: 1MB, path: " + sandbox.dir() + "/$1/spool"));
        assertThat(run.apply("check").ok()).contains("routes reserve to main");
    }
}
