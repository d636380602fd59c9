package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;

class UpgradeIT {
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
