package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An ordinary role can neither stall the others nor watch them. */
class OrdinaryRolesIT extends OnBothEngines {
    private String nobody;

    @BeforeEach
    void createRole() {
        nobody = "nobody_" + schema;
        duet.onMain(
                sql("create role %1$s login password '%1$s'; create table @.secret as select 1 id".formatted(nobody)));
        duet.replicate(table("secret"));
        duet.duet("sync-schema");
    }

    @Test
    void advisoryLocksStopNothing() {
        String locks = sql(
                "select pg_advisory_lock(1685415284, hashtext('@.secret')), pg_advisory_lock(hashtext('duet @.secret'), 1)");
        try (Db onMain = new Db(duet.sandbox.main(), nobody).run(locks);
                Db onReserve = new Db(duet.sandbox.reserve(), nobody).run(locks)) {
            duet.onMain(sql("update @.secret set id = id; insert into @.secret values (2)"));
            duet.replicate(table("secret"));
            assertThat(List.of(onMain, onReserve))
                    .allSatisfy(db -> assertThat(
                                    db.one(
                                            "select count(*) from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()"))
                            .isEqualTo("2"));
        }
        duet.assertSettled(schema);
    }

    @Test
    void freshnessShowsOnlyWhatTheRoleMayRead() {
        duet.onMain(sql(
                "create table @.\"Open \"\"one\"\"\" as select 1 id; grant usage on schema %2$s to %1$s; grant select on @.\"Open \"\"one\"\"\" to %1$s"
                        .formatted(nobody, schema)));
        duet.duet("sync-schema");
        duet.replicate(table("\"Open \"\"one\"\"\""));
        try (Db reader = new Db(duet.sandbox.reserve(), nobody)) {
            assertThat(reader.one("select table_name, row_count from duet.freshness"))
                    .isEqualTo(table("\"Open \"\"one\"\"\"|1"));
        }
    }

    @Test
    void nobodyElseCanNameARunAsDuetDoes() {
        String role = "namer_" + schema;
        duet.onMain(sql(
                "create role %1$s login password '%1$s'; create table @.t (id int); grant usage on schema %2$s to %1$s; grant select on @.t to %1$s"
                        .formatted(role, schema)));
        try (Db db = new Db(duet.sandbox.main(), role)) {
            assertThatThrownBy(() -> db.one(sql("select duet.enqueue('@.t', 'duet (unattended) for archive x')")))
                    .hasMessageContaining("reserved");
        }
    }

    @Test
    @Tag("long")
    void oneRequestersSlowTablesLeaveRoomForAnother() {
        duet.onMain("grant all on schema " + schema + " to " + nobody);
        try (Db owner = new Db(duet.sandbox.main(), nobody)) {
            for (int i = 0; i < 5; i++) {
                owner.run(sql("""
                        create function @.slow_%1$d(int) returns int immutable language plpgsql as $$ begin
                            perform pg_advisory_lock(hashtext('duet @.secret'), 7), pg_sleep(600) where to_regclass('@.wait') is not null;
                            return $1;
                        end $$;
                        create table @.slow_%1$d as select 1 id;
                        create index on @.slow_%1$d (@.slow_%1$d(id))""".formatted(i)));
            }
            duet.duet("sync-schema");
            duet.onReserve(sql("create sequence @.wait"));
            for (int i = 0; i < 5; i++) {
                String running = "" + Math.min(i + 1, 4);
                owner.run(sql("select duet.enqueue('@.slow_" + i + "')"));
                duet.eventually(() -> assertThat(duet.askState(
                                "select count(distinct job) from task where stage = 'RESTORE' and state = 'RUNNING'"))
                        .isEqualTo(running));
            }
        }
        duet.onMain(sql("insert into @.secret values (2); select duet.enqueue('@.secret')"));
        duet.eventually(() -> assertThat(duet.askReserve(sql("select count(*) from @.secret")))
                .isEqualTo("2"));
        duet.stopControllers();
        duet.onReserve(sql("drop sequence @.wait"));
        duet.startController();
        duet.assertSettled(schema);
    }
}
