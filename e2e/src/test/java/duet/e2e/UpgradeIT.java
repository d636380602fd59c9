package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UpgradeIT {
    /** The standby lacks a row, and its ledger has the kind of evidence that release 0.2.0 wrote. */
    @ParameterizedTest
    @EnumSource(Engine.class)
    void whatRelease020DeliveredIsCopiedAgainAndItsSchemaIsUpgraded(Engine engine) {
        try (Installation duet = new Installation(SandboxOptions.of(engine))) {
            duet.startController();
            duet.onMain("create table t as select generate_series(1, 9) id");
            duet.replicate("public.t");
            duet.stopControllers();
            String first = "update duet.site set format = 1;"
                    + (engine == Engine.POSTGRESQL
                            ? "drop table duet.publications; update pg_class set relreplident = 'd' where relnamespace = 'duet'::regnamespace and relkind = 'r';"
                            : "");
            duet.onMain(first + (engine == Engine.POSTGRESQL ? "create publication everything for all tables" : ""));
            duet.onReserve(first + """
                    delete from t where id > 1;
                    update duet.applied set parts = '[{"source":"%1$s","local":"%1$s","slices":1,"content":"%1$s"}]'""".formatted("0a".repeat(20)));
            assertThat(duet.duet("reconcile", "--dry-run").ok())
                    .contains("behind")
                    .doesNotContain("changed on the standby");

            duet.startController();
            duet.eventually(
                    () -> assertThat(duet.askReserve("select count(*) from t")).isEqualTo("9"));
            duet.eventually(
                    () -> assertThat(duet.askMain("select format, (select count(*) from duet.queue) from duet.site"))
                            .isEqualTo("2|0"));
            assertThat(duet.askReserve("select format from duet.site")).isEqualTo("2");
            assertThat(duet.duet("reconcile", "--dry-run").ok()).contains("1 of 1 table the same");
        }
    }

    @Test
    void theFirstReleasesStateDatabaseKeepsItsWork() {
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL));
                Db db = new Db(duet.sandbox.state())) {
            Endpoint state = duet.sandbox.state();
            db.run("drop schema duet_state cascade");
            Flyway.configure()
                    .dataSource(state.jdbcUrl(), null, null)
                    .schemas("duet_state")
                    .locations("classpath:duet/state")
                    .target("3")
                    .load()
                    .migrate();
            db.run("""
                    set search_path = duet_state;
                    insert into request (id, tables, is_drop, requested_by, enqueued_at, priority, full_copy, epoch)
                      values (gen_random_uuid(), '{mart.sales}', false, 'etl', now(), 0, false, 1);
                    insert into task (stage, tables, priority, since) values ('BACKUP', '{mart.sales}', 0, now());
                    insert into need select request.id, 'reserve', task.id, now() from request, task""");

            assertThat(duet.duet("init").ok()).contains("migrated");
            assertThat(duet.duet("status", "--json").json().findValues("pending"))
                    .anyMatch(count -> count.asInt() == 1);
            assertThat(duet.askState("select tables::text || state || pool from task"))
                    .isEqualTo("{mart.sales}WAITING");
        }
    }
}
