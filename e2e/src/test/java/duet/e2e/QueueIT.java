package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class QueueIT extends OnBothEngines {
    private String etl;

    @BeforeEach
    void createTablesAndAnOrdinaryRole() {
        etl = schema + "_etl";
        duet.onMain(sql("create role " + etl + "; grant usage on schema " + schema + " to " + etl
                + "; create table @.a as select 1 id; create table @.b as select 2 id; create table @.secret as select 3 id"
                + "; grant select on @.a, @.b to " + etl));
        duet.onReserve("create role " + etl);
    }

    @Test
    void anOrdinaryRoleEnqueuesByFunctionOrInsertAndIsRecorded() {
        try (Db job = asEtl()) {
            job.run("set search_path = " + schema)
                    .run("select duet.enqueue('A', 'night 1')")
                    .run(sql("insert into duet.queue (table_name, requested_by) values ('@.b', 'forged')"));
        }
        duet.awaitDelivery();
        assertThat(duet.askReserve(sql("select * from @.a, @.b"))).isEqualTo("1|2");
        assertThat(duet.askState(
                        sql("select tables, requested_by, run from request where tables && '{@.a,@.b}' order by 1")))
                .isEqualTo(sql("{@.a}|" + etl + "|night 1\n{@.b}|" + etl + "|null"));
    }

    @Test
    void aRollbackDoesNothingALateCommitIsNotMissedAndAnOpenTransactionHoldsUpNobody() {
        try (Db slow = asEtl().run("begin").run(sql("select duet.enqueue('@.a')"));
                Db quick = asEtl().run("set lock_timeout = '2s'")) {
            duet.onMain(sql("begin; select duet.enqueue('@.secret'); rollback"));
            for (int round = 0; round < 4; round++) {
                quick.run(sql("select duet.enqueue('@.b')"));
                duet.awaitDelivery();
            }
            slow.run("commit");
        }
        duet.awaitDelivery();
        assertThat(duet.askReserve(sql("select table_name from duet.freshness where table_name like '@.%' order by 1")))
                .isEqualTo(sql("@.a\n@.b"));
    }

    @Test
    void aRoleMayEnqueueOnlyWhatItMayReadAndDropOnlyWhatItOwns() {
        Map<String, String> refused = Map.of(
                "select duet.enqueue('@.secret')", "only a role that may read",
                "select duet.enqueue_group(array['@.a', '@.secret'])", "only a role that may read",
                "insert into duet.queue (table_name) values ('@.secret')", "only a role that may read",
                "select duet.enqueue_drop('@.a')", "only the owner",
                "insert into duet.queue (table_name, kind) values ('@.a', 'drop')", "only the owner",
                "select duet.enqueue('@.nowhere')", "does not exist",
                "select duet.enqueue('pg_catalog.pg_class')", "not a table that Duet replicates",
                "select duet.enqueue('a; drop table b')", "is not a table name",
                "select duet.enqueue_group(array_fill('@.a'::text, array[1001]))", "1 to 1000 tables",
                "delete from duet.queue", "permission denied");
        try (Db job = asEtl()) {
            refused.forEach((statement, message) -> assertThatThrownBy(() -> job.run(sql(statement)))
                    .as(statement)
                    .hasMessageContaining(message));
        }
    }

    @Test
    void theDropOfATableThatOnlyTheStandbyHasIsCheckedThere() {
        duet.replicate(table("secret"));
        duet.onMain(sql("drop table @.secret"));
        try (Db job = asEtl()) {
            job.run(sql("select duet.enqueue_drop('@.secret')"));
        }
        duet.awaitError(table("secret"), "does not own it on site reserve");
        assertThat(duet.askReserve(sql("select id from @.secret"))).isEqualTo("3");
        duet.duet("cancel", "--yes").ok();
    }

    @Test
    void neitherOddValuesNorOperatorsOfItsOwnLetARoleJamOrCheatTheQueue() {
        duet.onMain("grant create on schema " + schema + " to " + etl);
        try (Db job = asEtl()) {
            job.run(sql("insert into duet.queue (table_name, enqueued_at) values ('@.a', '-infinity')"));
            job.run(
                    sql(
                            "insert into duet.queue (table_name, id) select '@.b', md5('one group')::uuid from generate_series(1, 1001)"));
            job.run(sql("create function @.never(text, text) returns boolean language sql as 'select false';"
                    + " create operator @.= (procedure = @.never, leftarg = text, rightarg = text); set search_path = "
                    + schema + ", pg_catalog"));
            assertThatThrownBy(() -> job.run("select duet.enqueue('secret')"))
                    .hasMessageContaining("only a role that may read");
        }
        duet.awaitDelivery();
        assertThat(duet.askReserve(sql("select table_name from duet.freshness where table_name like '@.%'")))
                .isEqualTo(table("a"));
        assertThat(duet.duet("status").ok()).contains("a group may have at most 1000 tables");
    }

    @Test
    void aTableThatIsEnqueuedOftenStillRunsOutOfAttemptsAndLetsTheRestOfItsGroupGo() {
        duet.onMain(sql("select duet.enqueue_group(array['@.a', '@.gone']), duet.enqueue('@.a')"));
        duet.eventually(() -> {
            duet.onMain(sql("select duet.enqueue_group(array['@.a', '@.gone']), pg_sleep(0.3)"));
            assertThat(duet.askReserve(sql("select table_name from duet.freshness where table_name like '@.%'")))
                    .isEqualTo(table("a"));
        });
        duet.duet("cancel", table("gone"), "--yes").ok();
    }

    @Test
    void aStandbyRefusesRequests() {
        duet.replicate(table("a"));
        assertThatThrownBy(() -> duet.onReserve(sql("select duet.enqueue('@.a')")))
                .hasMessageContaining("site reserve is a standby");
    }

    @Test
    void initAgainChangesNothingAndAnUnknownTableIsNamed() {
        duet.replicate(table("a"));
        assertThat(duet.duet("init", "--dry-run").ok()).startsWith("-- Nothing to do");
        assertThat(duet.duet("init").ok())
                .contains("site main: primary, up to date", "site reserve: standby, up to date");
        assertThat(duet.askReserve(sql("select row_count from duet.freshness where table_name = '@.a'")))
                .isEqualTo("1");

        Cli.Result unknown = duet.duet("enqueue", table("a"), table("nowhere"));
        assertThat(unknown.status()).isEqualTo(1);
        assertThat(unknown.err())
                .contains("site main has no table " + table("nowhere"))
                .hasLineCount(1);
    }

    private Db asEtl() {
        return duet.main().run("set role " + etl);
    }
}
