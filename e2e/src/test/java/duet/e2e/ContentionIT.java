package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Duet among ETL jobs, readers and tables that will not load. */
@Tag("long")
class ContentionIT extends OnBothEngines {
    @BeforeEach
    void createTables() {
        duet.onMain(
                sql(
                        "create table @.a as select generate_series(1, 1000) id; create table @.b [[with (appendonly = true)]] as select * from @.a"));
        duet.replicate(table("a"), table("b"));
    }

    @Test
    void etlThatLocksAGroupInTheOtherOrderIsNeverTheDeadlocksVictimAndTheWaitIsShown() {
        try (Db etl = duet.main().run(sql("set application_name = 'nightly'; begin; truncate @.b"))) {
            duet.onMain(sql("select duet.enqueue_group(array['@.a', '@.b'])"));
            duet.awaitError(table("b"), "locked on site main by session " + etl.one("select pg_backend_pid()"));
            assertThat(duet.duet("status").ok()).contains("(nightly)");
            etl.run(sql("truncate @.a; insert into @.a values (1); insert into @.b values (1); commit"));
        }
        duet.assertSettled(schema);
    }

    @Test
    void aNewControllerGoesPastARequestForATableThatEtlHasLocked() {
        duet.stopControllers();
        duet.onMain(sql("insert into @.a values (0); select duet.enqueue('@.a'), duet.enqueue('@.b')"));
        try (Db etl = duet.main().run(sql("begin; truncate @.b"))) {
            duet.startController();
            duet.eventually(() ->
                    assertThat(duet.askReserve(sql("select count(*) from @.a"))).isEqualTo("1001"));
            etl.run("commit");
        }
        duet.assertSettled(schema);
    }

    @Test
    void readersWithAnOlderSnapshotNeverSeeATableEmpty() {
        duet.onReserve(sql("create function @.counted(t text) returns bigint stable language plpgsql as"
                + " $$ declare n bigint; begin execute 'select count(*) from ' || t into n; return n; end $$"));
        try (Db repeatable = duet.reserve().run("begin isolation level repeatable read; select 1");
                Db serializable = duet.reserve().run("begin isolation level serializable; select 1")) {
            duet.onMain(
                    sql("insert into @.a values (0); delete from @.b where id = 1; insert into @.b values (0), (1)"));
            duet.replicate(table("a"), table("b"));
            for (String table : List.of(table("a"), table("b"))) {
                assertThat(serializable.one("select count(*) from " + table)).isIn("1000", "1001");
                assertThat(repeatable.one(sql("select @.counted('" + table + "')")))
                        .isIn("1000", "1001");
                assertThat(repeatable.copyOut(table).lines().count()).isBetween(1000L, 1001L);
            }
        }
        duet.onReserve(sql("drop function @.counted(text)"));
        duet.assertSettled(schema);
    }

    @Test
    void aLongQueryDelaysOnlyItsOwnTableAndNewReadersDoNotPileUp() {
        try (Db report = duet.reserve().run(sql("begin; select count(*) from @.a"))) {
            duet.onMain(
                    sql(
                            "insert into @.a values (0); insert into @.b values (0); select duet.enqueue('@.a'), duet.enqueue('@.b')"));
            duet.awaitError(table("a"), "locked on site reserve by session " + report.one("select pg_backend_pid()"));
            duet.eventually(() ->
                    assertThat(duet.askReserve(sql("select count(*) from @.b"))).isEqualTo("1001"));
            try (Db newcomer = duet.reserve().run("set lock_timeout = '3s'")) {
                for (int i = 0; i < 30; i++) {
                    assertThat(newcomer.run("select pg_sleep(0.03)").one(sql("select count(*) from @.a")))
                            .isEqualTo("1000");
                }
            }
            reconfigure(config -> config.replace("timeouts: {", "timeouts: {reader_grace: 2s, "));
            // Each newer version takes over the wait of the one before.
            duet.eventually(() -> {
                duet.onMain(sql("insert into @.a values (0); select duet.enqueue('@.a'), pg_sleep(0.5)"));
                assertThat(duet.askReserve(sql("select count(*) > 1000 from @.a")))
                        .isEqualTo("t");
            });
            assertThatThrownBy(() -> report.one("select 1"))
                    .hasMessageMatching("(?s).*(terminating connection|I/O error).*");
        }
        duet.assertSettled(schema);
    }

    @Test
    void aTableThatAlwaysFailsBlocksNoOtherKeepsItsValuesOutOfTheLogAndCanBeRetriedOrCancelled() {
        duet.onMain(sql("""
                create function @.accepts(v text) returns boolean immutable language plpgsql as $$ begin
                    if to_regclass('@.declines') is not null then raise exception 'card % declined', v; end if;
                    return true;
                end $$;
                create table @.bad (v text);
                insert into @.bad values ('4111-1111');
                create index on @.bad (@.accepts(v))"""));
        duet.onReserve(sql("create sequence @.declines"));
        duet.onMain(sql("insert into @.a values (0); select duet.enqueue('@.bad'), duet.enqueue('@.a')"));
        Cli.Result waited = duet.duet("enqueue", table("bad"), "--wait");
        assertThat(waited.status()).isEqualTo(1);
        assertThat(waited.err()).contains(table("bad"), "SQLSTATE P0001", "given up");
        assertThat(duet.askReserve(sql("select count(*) from @.a"))).isEqualTo("1001");
        assertThat(duet.duet("status").ok())
                .contains("FAILED restore to reserve")
                .doesNotContain("4111");
        assertThat(duet.log() + duet.duet("history", table("bad")).ok()).doesNotContain("4111");

        assertThat(duet.duet("cancel", table("bad")).status()).isEqualTo(2);
        assertThat(duet.duet("cancel", table("bad"), "--yes").ok()).contains("cancelled restore to reserve");
        duet.eventually(() ->
                assertThat(duet.askMain("select table_name from duet.queue")).isEmpty());

        duet.enqueue(table("bad"));
        duet.awaitError(table("bad"), "given up");
        duet.onReserve(sql("drop sequence @.declines"));
        duet.duet("retry").ok();
        duet.assertSettled(schema);
    }

    @Test
    void whatEtlCommitsJustAfterTheSnapshotIsInNoPartOfTheDump() {
        duet.onMain(
                sql(
                        "create table @.heap as select generate_series(1, 10) n; create table @.appended [[with (appendonly = true)]] as table @.heap"));
        // A new session sends each statement's text.
        reconfigure(text -> text);
        try (Wire.Pause shapes = duet.wiring.toMain.pauseBefore("statement_timestamp()", "set_config")) {
            duet.onMain(sql("select duet.enqueue_group(array['@.heap', '@.appended'])"));
            shapes.awaitReached();
            duet.onMain(
                    sql(
                            "insert into @.heap select generate_series(11, 20); insert into @.appended select generate_series(11, 20)"));
        }
        duet.awaitDelivery();
        assertThat(duet.askReserve(sql("select (select count(*) from @.heap), (select count(*) from @.appended)")))
                .isEqualTo("10|10");
        duet.replicate(table("heap"), table("appended"));
        duet.assertSettled(schema);
    }
}
