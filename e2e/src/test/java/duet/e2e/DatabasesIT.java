package duet.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import duet.model.DatabaseNames;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.sandbox.Loopback;
import duet.sandbox.SandboxOptions;
import duet.sandbox.ServerProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One installation protects several databases of a cluster. */
class DatabasesIT {
    private static final String RISK = "Risk 2";

    @ParameterizedTest
    @EnumSource(Engine.class)
    void oneControllerAndOneCommandServeThemAll(Engine engine) {
        try (Installation duet = new Installation(SandboxOptions.of(engine))) {
            Endpoint main = duet.sandbox.main().in("risk");
            Endpoint reserve = duet.sandbox.reserve().in("risk");
            duet.onMain("create database risk");
            duet.onMain("create database forgotten");
            duet.onMain(
                    "create role analyst login password 'analyst'; create table t as select 'warehouse'::text v; alter role analyst in database risk set work_mem = '7MB'");
            Disaster.run(main, "create table t as select 'risk'::text v; alter table t owner to analyst");
            assertThat(duet.duet("check").ok()).contains("UNPROTECTED: databases forgotten, risk");
            int port = Loopback.freePort();
            Path hooks = duet.sandbox.dir().resolve("hooks");
            duet.configure(text -> text + "databases: [warehouse, risk]\nprometheus: {port: " + port
                    + "}\nfailover: {fence_hook: [sh, -c, 'echo fence >> %1$s'], promoted_hook: [sh, -c, 'echo promoted >> %1$s']}\n"
                            .formatted(hooks));
            assertThat(duet.duet("init").ok()).contains("site reserve: created the database");
            duet.startController();
            duet.duet("enqueue", "--all", "--wait").ok();
            assertThat(Disaster.ask(reserve, "select v, tableowner from t, pg_tables where tablename = 't'"))
                    .isEqualTo("risk|analyst");
            assertThat(duet.askReserve("select v from t")).isEqualTo("warehouse");
            try (Db analyst = new Db(reserve, "analyst")) {
                assertThat(analyst.one("show work_mem")).isEqualTo("7MB");
            }
            Disaster.assertReadOnly(reserve);
            duet.eventually(() -> assertThat(Leftovers.processes(duet.sandbox.reserve(), "/agent/"))
                    .hasSize(1));
            assertEachIsTold(duet, port);
            assertTheySwitchOverTogether(duet, hooks);
            assertAFailoverThatStoppedHalfWayIsFinished(duet, hooks);
        }
    }

    @Test
    @Tag("long")
    void noDatabaseIsOverwrittenOrDropsOutUnnoticedAndAPointIsReachedAtTheSecondTry() {
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL))) {
            Path hook = duet.sandbox.dir().resolve("hook");
            duet.configure(text -> text + "databases: all\nfailover: {promoted_hook: [touch, " + hook + "]}\n");
            List.of("risk", "sales", "retired").forEach(name -> duet.onMain("create database " + name));
            duet.onReserve("create database sales");
            Disaster.run(duet.sandbox.reserve().in("sales"), "create table own (id int)");
            assertThat(duet.duet("init").err()).contains("database sales with tables of its own");
            assertThat(duet.duet("switchover", "--to", "reserve", "--yes").err())
                    .contains("would leave behind database sales");
            duet.duet("init", "--adopt", "--database", "sales").ok();
            Disaster.run(
                    duet.sandbox.reserve().in("retired"), "begin read write; create table last_copy (id int); commit");
            duet.onMain("drop database retired");
            duet.onMain("create database retired");
            assertThat(duet.duet("init").err())
                    .contains("database retired of site main is empty, and site reserve has its tables");
            duet.onMain("drop database retired");
            duet.onReserve("drop database retired");
            assertThat(duet.duet("init").err()).contains("No site has database retired");
            duet.duet("archive", "point", "last").ok();

            duet.sandbox.server("main").stop();
            duet.onReserve("alter database sales rename to away");
            assertThat(duet.duet("failover", "--to", "reserve", "--dry-run").err())
                    .contains("database sales");
            duet.onReserve("alter database away rename to sales");
            String[] failover = {"failover", "--to", "reserve", "--point", "last", "--yes"};
            try (Db sales = new Db(duet.sandbox.reserve().in("sales")).run("set default_transaction_read_only = off")) {
                sales.run("alter table duet.promotions add constraint never check (false)");
                assertThat(duet.duet(failover).err()).contains("database sales is not promoted");
                assertThat(hook).doesNotExist();
                sales.run("alter table duet.promotions drop constraint never");
            }
            duet.duet(failover).ok();
            assertThat(hook).exists();
        }
    }

    @Test
    @Tag("long")
    void aFailoverFinishesASwitchoverThatReachedOnlyOneDatabase() {
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL))) {
            Path hooks = duet.sandbox.dir().resolve("hooks");
            duet.onMain("create database risk");
            String both = "databases: [warehouse, risk]\nfailover: {promoted_hook: [touch, " + hooks + "]}\n";
            duet.configure(text -> text + both);
            duet.duet("init").ok();
            duet.configure(text -> text);
            duet.duet("switchover", "--to", "reserve", "--yes").ok();
            duet.configure(text -> text + both);
            duet.sandbox.server("main").stop();
            duet.duet("failover", "--to", "reserve", "--yes").ok();
            Disaster.run(duet.sandbox.reserve().in("risk"), "create table writable (id int)");
            assertThat(hooks).exists();
        }
    }

    private static void assertEachIsTold(Installation duet, int port) {
        duet.eventually(() -> assertThat(duet.duet("status", "--check").ok())
                .contains("-- Database warehouse", "-- Database risk", "Unprotected: database forgotten"));
        duet.duet("pause", "--database", "risk").ok();
        Disaster.run(duet.sandbox.main().in("risk"), "insert into t values ('second'); select duet.enqueue('t')");
        duet.replicate("public.t");
        duet.eventually(() -> assertThat(
                        Http.get("http://127.0.0.1:" + port + "/metrics").body())
                .contains(
                        "duet_pending{destination=\"reserve\"} 1",
                        "duet_database_pending{database=\"warehouse\",destination=\"reserve\"} 0"));
        assertThat(duet.duet("verify").status()).isEqualTo(3);
        duet.duet("verify", "--database", "warehouse").ok();
        assertThat(duet.duet("drill", "--reports", duet.sandbox.dir().toString())
                        .err())
                .contains("All 2 databases together: NOT READY");
        assertThat(duet.duet("status", "--database", "forgotten").err()).contains("is not protected");
        duet.duet("resume").ok();
        duet.eventually(() -> assertThat(duet.duet("archive", "list", "public.t", "--database", "risk", "--json")
                        .json())
                .hasSize(2));
    }

    private static void assertTheySwitchOverTogether(Installation duet, Path hooks) {
        Endpoint main = duet.sandbox.main().in("risk");
        Disaster.run(main, "insert into t values ('never enqueued'); select duet.open_run('night')");
        duet.eventually(() -> assertThat(duet.duet("status").out()).contains("night"));
        assertThat(duet.duet("switchover", "--to", "reserve", "--yes").err()).contains("since database risk cannot be");
        duet.onMain("insert into t values ('still writable')");
        Disaster.run(main, "select duet.close_run('night')");
        duet.eventually(() -> assertThat(duet.duet("status").out()).doesNotContain("night"));
        Cli.Result switched = duet.duet("switchover", "--to", "reserve", "--yes");
        switched.ok();
        assertThat(switched.err()).contains("not protected: database forgotten");
        assertThat(hooks).content().isEqualTo("promoted\n");
        Disaster.assertReadOnly(main);
        Disaster.assertReadOnly(duet.sandbox.main());
        assertThat(Disaster.ask(duet.sandbox.reserve().in("risk"), "select count(*) from t"))
                .isEqualTo("3");
    }

    private static void assertAFailoverThatStoppedHalfWayIsFinished(Installation duet, Path hooks) {
        Endpoint main = duet.sandbox.main().in("risk");
        duet.stopControllers();
        Disaster.serversOf(duet, "reserve").forEach(ServerProcess::stop);

        try (Db risk = new Db(main).run("set default_transaction_read_only = off")) {
            risk.run("alter table duet.promotions rename to hidden");
            assertThat(duet.duet("failover", "--to", "main", "--yes", "--now").err())
                    .contains("database risk is not promoted");
            risk.run("alter table duet.hidden rename to promotions");
        }
        Disaster.assertReadOnly(main);
        duet.duet("failover", "--to", "main", "--yes").ok();
        Disaster.run(main, "insert into t values ('after')");
        assertThat(hooks).content().endsWith("fence\npromoted\n");
        Lists.reverse(Disaster.serversOf(duet, "reserve")).forEach(ServerProcess::start);
        duet.duet("rejoin", "reserve", "--yes").ok();
        assertThat(Disaster.ask(duet.sandbox.reserve().in("risk"), "select count(*) from t"))
                .isEqualTo("4");
    }

    @Test
    @Tag("long")
    void withAllANewDatabaseIsMissedUntilItIsInstalledAndGetsItsTurn() {
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL))) {
            duet.configure(text ->
                    text.replace("poll: 30ms", "poll: 30ms, coverage: 1s") + "databases: all\nthreads: {backup: 1}\n");
            duet.startController();
            duet.onMain("create database \"" + RISK + "\" template template0 encoding 'WIN1251'");
            duet.eventually(
                    () -> assertThat(duet.duet("status", "--check").err()).contains("database " + RISK));
            duet.duet("init").ok();
            Endpoint further = duet.sandbox.main().in(RISK.replace(" ", "%20"));
            Disaster.run(further, "create table t as select 1 id");
            duet.duet("enqueue", "public.t", "--database", RISK, "--wait").ok();
            assertThat(Disaster.ask(
                            duet.sandbox.reserve().in(further.database()),
                            "select id, current_setting('server_encoding') from t"))
                    .isEqualTo("1|WIN1251");
            duet.eventually(() -> duet.duet("status", "--check").ok());

            duet.onMain(IntStream.range(0, 1500)
                            .mapToObj(n -> "create table t" + n + " (id int);")
                            .collect(joining())
                    + "select duet.enqueue(tablename) from pg_tables where schemaname = 'public'");
            duet.eventually(() -> assertThat(duet.askState("select count(*) > 0 from task where state = 'RUNNING'"))
                    .isEqualTo("t"));
            Disaster.run(further, "insert into t values (2); select duet.enqueue('t')");
            duet.eventually(() -> assertThat(
                            Disaster.ask(duet.sandbox.reserve().in(further.database()), "select count(*) from t"))
                    .isEqualTo("2"));
            duet.awaitDelivery();
            assertThat(
                            duet.askState(
                                    "select (select max(finished_at) from duet_state_" + DatabaseNames.plain(RISK)
                                            + ".step where stage = 'BACKUP') < (select max(started_at) from step where stage = 'BACKUP')"))
                    .as("dumped before the other's backlog ended")
                    .isEqualTo("t");

            duet.stopControllers();
            duet.configure(text -> text);
            assertThat(duet.duet("archive", "restore", "--all", "--to", "main", "--dry-run")
                            .err())
                    .contains("NOT RESTORED: database " + RISK);
        }
    }
}
