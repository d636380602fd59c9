package duet.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import duet.sandbox.Engine;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReplicationIT extends OnBothEngines {
    @Test
    void anEnqueuedTableReachesTheStandbyAndTheArchiveAndLeavesNothingBehind() {
        duet.onMain(
                sql(
                        "create table @.t as select g id, repeat(md5(g::text), 6) v from generate_series(1, 50000) g [[distributed by (id)]]"));

        Cli.Result enqueued = duet.duet("enqueue", table("t"), "--wait", "--timeout", "60s");
        assertThat(enqueued.ok()).contains(table("t"));
        assertThat(duet.askReserve(sql("select row_count from duet.freshness where table_name = '@.t'")))
                .isEqualTo("50000");
        duet.assertSettled(schema);

        assertThat(duet.duet("archive", "list", table("t")).ok()).contains(table("t"), "50,000");
        assertThat(duet.duet("history", table("t"), "--json").json().findValuesAsText("stage"))
                .containsExactlyInAnyOrder("backup", "transport", "restore", "archive");
        JsonNode slices =
                Iterables.getLast(Oracle.manifests(duet.sandbox.archive())).findValue("slices");
        assertThat(slices.findValuesAsText("segment"))
                .isEqualTo(engine == Engine.GREENPLUM ? List.of("0", "1") : List.of("-1"));
    }

    @Test
    void floatsKeepEveryDigit() {
        duet.onMain(
                sql(
                        "create table @.t as select g id, g / 7::float8 + 0.1 d, (g / 3.0)::float4 f from generate_series(1, 1000) g [[distributed by (id)]]"));
        duet.replicate(table("t"));
        String bits = sql("select float8send(d), float4send(f) from @.t order by id");
        assertThat(duet.askReserve(bits)).isEqualTo(duet.askMain(bits));
    }

    @Test
    void aTableThatBecameEmptyArrivesEmpty() {
        duet.onMain(
                sql(
                        "create table @.h as select generate_series(1, 99) id; create table @.a [[with (appendonly = true)]] as select * from @.h"));
        duet.replicate(table("h"), table("a"));
        duet.onMain(sql("truncate @.h; delete from @.a"));
        duet.replicate(table("h"), table("a"));
        assertThat(duet.askReserve(sql("select (select count(*) from @.h), (select count(*) from @.a)")))
                .isEqualTo("0|0");
        duet.assertSettled(schema);
    }

    @Test
    void manySmallTablesArriveEachAsAVersionOfItsOwn() {
        duet.onMain(IntStream.range(0, 70)
                .mapToObj(n -> sql("create table @.t" + n + " as select generate_series(1, " + n + ") id"))
                .collect(joining(";")));
        assertThat(duet.duet("enqueue", "--schema", schema, "--wait", "--json").json())
                .hasSize(70);
        duet.assertSettled(schema);
        assertThat(duet.askReserve(
                        sql("select count(distinct version) from duet.freshness where table_name like '@.%'")))
                .isEqualTo("70");
    }

    @Test
    void aGroupAppearsInOneTransactionOrNotAtAll() {
        duet.onMain(
                sql(
                        "create table @.a as select 1 id; create table @.b as select 1 id; select duet.enqueue_group(array['@.a', '@.b'])"));
        duet.awaitDelivery();
        try (Db reader = duet.reserve().run(sql("begin; select * from @.b"))) {
            duet.onMain(sql(
                    "update @.a set id = 2; update @.b set id = 2; select duet.enqueue_group(array['@.a', '@.b'])"));
            duet.awaitError(table("a"), "locked on site reserve");
            // A later request for one of its tables must not overtake it.
            duet.onMain(sql("update @.a set id = 3; select duet.enqueue('@.a')"));
            duet.eventually(() -> assertThat(duet.askState("select count(*) from task where stage = 'RESTORE'"))
                    .isEqualTo("2"));
            assertThat(reader.one(sql("select a.id, b.id from @.a, @.b"))).isEqualTo("1|1");
        }
        duet.assertSettled(schema);
    }

    @Test
    void aDropRemovesTheTableAndKeepsItsArchivedVersions() {
        duet.onMain(sql("create table @.t as select 1 id; create table @.kept as select 1 id"));
        duet.replicate(table("t"), table("kept"));
        duet.onMain(sql("drop table @.t; select duet.enqueue_drop('@.t')"));
        duet.assertSettled(schema);
        assertThat(duet.askReserve(sql("select table_name from duet.freshness where table_name like '@.%'")))
                .isEqualTo(table("kept"));
        assertThat(duet.duet("archive", "list", table("t"), "--json").json().findValuesAsText("dropped"))
                .containsExactly("false", "true");
    }

    @Test
    void ofADropAndACopyTheLaterRequestDecides() {
        duet.onMain(sql("create table @.t as select 1 id"));
        duet.replicate(table("t"));
        duet.onMain(
                sql(
                        "drop table @.t; select duet.enqueue_drop('@.t'); create table @.t as select 2 id; select duet.enqueue('@.t')"));
        duet.assertSettled(schema);
    }

    @Test
    void aBrieflyMissingTableIsRetried() {
        duet.enqueue(table("t"));
        duet.awaitError(table("t"), "no such table");
        duet.onMain(sql("create table @.t as select 1 id"));
        duet.assertSettled(schema);
    }

    @Test
    void aTableCaughtEmptyInMidRebuildWaitsForItsRefill() {
        duet.onMain(sql("create table @.t as select 1 id"));
        duet.replicate(table("t"));
        duet.onMain(sql("insert into @.t values (2); select duet.enqueue('@.t'); truncate @.t"));
        duet.awaitError(table("t"), "waiting for the job that refills it");
        assertThat(duet.askReserve(sql("select id from @.t"))).isEqualTo("1");
        duet.onMain(sql("insert into @.t values (3); select duet.enqueue('@.t')"));
        duet.assertSettled(schema);
        assertThat(duet.duet("archive", "list", table("t"), "--json").json().findValuesAsText("rows"))
                .containsOnly("1");

        duet.onMain(sql("select duet.enqueue('@.t'); truncate @.t"));
        duet.assertSettled(schema);
    }

    @Test
    void aLeafsRequestMeansItsRootAlsoAfterItsDrop() {
        duet.onMain(sql(
                engine == Engine.GREENPLUM
                        ? "create table @.p (id int, k int) distributed by (id) partition by range (k) (start (0) end (2) every (1))"
                        : "create table @.p (id int, k int) partition by list (k); create table @.p_1_prt_1 partition of @.p for values in (0);"
                                + " create table @.p_1_prt_2 partition of @.p for values in (1)"));
        duet.onMain(sql("insert into @.p select g, g % 2 from generate_series(1, 100) g"));
        duet.onMain(sql("select duet.enqueue_drop('@.p'); select duet.enqueue('@.p_1_prt_1')"));
        duet.assertSettled(schema);
    }

    @Test
    void aMissingTypeAndOwnerAreSyncedAndAnEnumKeyIsRedistributed() {
        // The sync of access would take the pause that is meant for the whole one.
        reconfigure(text -> text.replace("schedule: {", "schedule: {sync_access: never, "));
        duet.onMain(sql("create role " + schema
                + "_owner; create type @.mood as enum ('a', 'b', 'c', 'd', 'e', 'f', 'g', 'h')"));
        duet.onMain(sql(
                "create table @.t as select m, g from unnest(enum_range(null::@.mood)) m, generate_series(1, 20) g [[distributed by (m)]];"
                        + " alter table @.t owner to " + schema + "_owner"));
        try (Wire.Pause slowSync = duet.wiring.toMain.pauseBefore("pg_authid")) {
            duet.enqueue(table("t"));
            slowSync.awaitReached();
            duet.awaitError(table("t"), "Duet keeps trying");
        }
        duet.awaitDelivery();
        duet.onMain(sql("delete from @.t where g = 1"));
        duet.replicate(table("t"));
        duet.assertSettled(schema);
    }

    @Test
    void sigtermStopsTheControllerCleanlyAndItsAgentsWithIt() throws Exception {
        duet.onMain(sql("create table @.t as select 1 id"));
        duet.replicate(table("t"));
        Process controller = duet.controller();
        controller.destroy();
        assertThat(controller.waitFor()).isZero();
        duet.eventually(() -> {
            assertThat(Leftovers.processes(duet.sandbox.main(), "")).isEmpty();
            assertThat(Leftovers.processes(duet.sandbox.reserve(), "")).isEmpty();
            assertThat(duet.askMain("select pid from pg_stat_activity where application_name like 'duet%'"))
                    .isEmpty();
        });
        assertThat(duet.duet("status").ok()).contains("NOT RUNNING");
        Cli.Result late = duet.duet("enqueue", table("t"), "--wait", "--timeout", "200ms");
        assertThat(late.status()).isEqualTo(4);
        duet.startController();
        duet.assertSettled(schema);
    }
}
