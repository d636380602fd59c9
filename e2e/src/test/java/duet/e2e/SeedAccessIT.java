package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An archive knows roles and grants that the primary has since taken away. */
class SeedAccessIT {
    private static final String LOGINS =
            "select string_agg(rolname, ' ' order by rolname) from pg_roles where rolcanlogin and rolname in ('stayer', 'leaver')";
    private static final String READABLE = "select string_agg(relname, ' ' order by relname) from pg_class"
            + " where relname in ('kept', 'revoked', 'dropped', 'shown') and has_table_privilege('stayer', oid, 'select')";

    @ParameterizedTest
    @EnumSource(Engine.class)
    void noneOfThemWorksAtAnyMomentOfASeed(Engine engine) {
        try (Installation duet = new Installation(SandboxOptions.of(engine), true)) {
            duet.onMain("""
                    create role stayer login; create role leaver login; create schema mart; grant usage on schema mart to public;
                    create table mart.kept as select 1 id; create table mart.revoked as select 1 id; create table mart.dropped as select 1 id;
                    create view mart.shown as select * from mart.revoked; create table mart.slow as select 1 id;
                    grant select on all tables in schema mart to stayer, leaver""");
            duet.startController();
            duet.duet("sync-schema");
            duet.replicate("mart.kept", "mart.revoked", "mart.dropped", "mart.slow");
            duet.duet("archive", "point").ok();
            duet.stopControllers();
            duet.onMain(
                    "drop owned by leaver; drop role leaver; drop table mart.dropped; revoke all on mart.revoked, mart.shown from stayer");

            wipe(duet);
            CompletableFuture<Cli.Result> seed;
            try (Wire.Pause pause = duet.wiring.toReserve.pauseBefore("copy \"mart\".\"slow\"")) {
                seed = CompletableFuture.supplyAsync(() -> seed(duet));
                pause.awaitReached();
                duet.eventually(() -> assertThat(duet.askReserve("select count(distinct table_name) from duet.applied"))
                        .isEqualTo("3"));
                assertThat(duet.askReserve(LOGINS)).isEqualTo("stayer");
                assertThat(duet.askReserve(READABLE)).isEqualTo("kept");
            }
            seed.join().ok();
            assertThat(duet.askReserve(READABLE)).isEqualTo("kept");

            wipe(duet);
            duet.sandbox.server("main").stop();
            assertThat(seed(duet).err()).contains("Access stays closed");
            assertThat(duet.askReserve(LOGINS)).isEqualTo("null");
            assertThat(duet.askReserve(READABLE)).isEqualTo("shown");
            assertThat(duet.duet("failover", "--to", "reserve", "--yes").ok()).contains("role stayer: can log in");
            assertThat(duet.askReserve(LOGINS)).isEqualTo("leaver stayer");
            assertThat(duet.askReserve(READABLE)).isEqualTo("dropped kept revoked shown");
        }
    }

    private static Cli.Result seed(Installation duet) {
        return duet.duet("archive", "restore", "--to", "reserve", "--seed");
    }

    private static void wipe(Installation duet) {
        duet.onReserve("drop schema mart, duet cascade; drop role stayer; drop role if exists leaver");
        duet.duet("init").ok();
    }
}
