package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The archive is all that is left. On Greenplum, the site that is filled has another number of segments. */
@Tag("long")
class ArchiveRebuildIT {
    private static final String WAREHOUSE = """
            create role analyst login password 'a secret of hers';
            create role leaver superuser login;
            create schema mart authorization analyst;
            create type mart.mood as enum ('sad', 'glad');
            create sequence mart.ticket;
            select setval('mart.ticket', 77);
            create function mart.twice(int) returns int language sql immutable as 'select 2 * $1';
            create table mart.zone (id int primary key) [[distributed replicated]];
            create table mart.sales (id serial, mood mart.mood, n int default mart.twice(4)) [[with (appendonly = true) distributed by (id)]];
            create table mart.base (id int, zone int);
            create table mart.an_heir (extra text) inherits (mart.base);
            create table mart.a_shop (id int primary key, zone int references mart.zone);
            insert into mart.zone values (1), (2);
            insert into mart.a_shop values (1, 2);
            insert into mart.an_heir values (1, 1, 'x');
            insert into mart.sales (mood) select 'glad' from generate_series(1, 3000);
            create view mart.moods as select mood, count(*) n from mart.sales group by 1;
            create materialized view mart.kept as select n from mart.moods [[distributed by (n)]];
            create function mart.all_sales() returns setof mart.sales language sql as 'select * from mart.sales';
            grant select on mart.sales, mart.moods to analyst""";
    private static final String ROLE = "select rolcanlogin, rolpassword from pg_authid where rolname = 'analyst'";

    @ParameterizedTest
    @EnumSource(Engine.class)
    void aWipedStandbyIsSeededAndAnEmptyClusterRebuilt(Engine engine) {
        try (Installation duet = new Installation(SandboxOptions.of(engine).withSegments(2, 3))) {
            Path keys = duet.sandbox.dir().resolve("keys.json");
            duet.duet("archive", "key", keys.toString()).ok();
            duet.configure(text -> text.replace(
                    "archives:\n",
                    "archives:\n  vault: {directory: " + duet.sandbox.archive() + "/vault, key_file: " + keys + "}\n"));
            duet.duet("init").ok();
            duet.onMain(duet.dialect(WAREHOUSE));
            duet.startController();
            duet.duet("sync-schema");
            duet.replicate("mart.zone", "mart.sales", "mart.base", "mart.a_shop");
            duet.replicate("mart.an_heir", "mart.kept");
            duet.duet("archive", "point").ok();
            duet.stopControllers();
            assertThat(Cli.run(new ProcessBuilder(
                                    "grep",
                                    "-rlE",
                                    "SCRAM-SHA|PASSWORD 'md5",
                                    duet.sandbox.archive().toString()))
                            .out())
                    .isEmpty();

            seedsWithoutThePrimaryAndCatchesUp(duet);
            rebuildsFromTheArchiveAlone(duet);
        }
    }

    private static void seedsWithoutThePrimaryAndCatchesUp(Installation duet) {
        wipeReserve(duet);
        duet.duet("init").ok();
        duet.sandbox.server("main").stop();
        duet.duet("archive", "restore", "--to", "reserve", "--seed", "--archive", "archive")
                .ok();
        duet.sandbox.server("main").start();
        assertThat(Oracle.contents(duet.sandbox.reserve())).isEqualTo(Oracle.contents(duet.sandbox.main()));
        assertThat(duet.askReserve(ROLE))
                .as("until the primary has had its word")
                .isEqualTo("f|null");

        assertThat(duet.askReserve("select object from duet.carried"))
                .as("what is to go if the primary has dropped it")
                .contains("view mart.moods", "sequence mart.ticket", "function mart.twice(integer)", "schema mart");

        duet.onMain("insert into mart.sales (mood) values ('sad'); drop role leaver");
        duet.startController();
        Cli.Result again = duet.duet("archive", "restore", "--to", "reserve", "--seed", "--yes");
        assertThat(again.ok()).contains("needed no loading");
        assertThat(duet.askReserve(ROLE)).isEqualTo(duet.askMain(ROLE));
        assertThat(duet.askReserve("select rolname from pg_roles where rolname = 'leaver'"))
                .isEmpty();
        duet.awaitDelivery();
        Oracle.assertSame(duet.sandbox.main(), duet.sandbox.reserve());
        duet.stopControllers();
    }

    private static void rebuildsFromTheArchiveAlone(Installation duet) {
        String definitions = Oracle.definitions(duet.sandbox.main());
        Map<String, String> contents = Oracle.contents(duet.sandbox.main());
        String role = duet.askMain(ROLE);
        duet.sandbox.server("main").stop();
        duet.sandbox.server("state").stop();
        wipeReserve(duet);

        ProcessBuilder restore =
                Cli.command(duet.sandbox.configFile(), "archive", "restore", "--all", "--to", "reserve", "--yes");
        restore.environment().put("XDG_STATE_HOME", duet.sandbox.dir().toString());
        Cli.run(restore).ok();

        assertThat(Oracle.definitions(duet.sandbox.reserve())).isEqualTo(definitions);
        assertThat(Oracle.contents(duet.sandbox.reserve())).isEqualTo(contents);
        assertThat(duet.askReserve(ROLE)).isEqualTo(role);
        assertThat(duet.askReserve("select last_value from mart.ticket")).isEqualTo("77");
        assertThat(duet.askReserve("select last_value > 3000 from mart.sales_id_seq"))
                .isEqualTo("t");
    }

    private static void wipeReserve(Installation duet) {
        duet.onReserve("drop schema mart, duet cascade; drop role analyst; drop role if exists leaver");
    }
}
