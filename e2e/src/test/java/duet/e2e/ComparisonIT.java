package duet.e2e;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.common.collect.Streams;
import duet.sandbox.Engine;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Finding what nobody enqueued. */
class ComparisonIT extends OnBothEngines {
    @BeforeEach
    void createTablesAndLookOnlyAtThem() {
        duet.onMain(
                sql(
                        "create table @.same as select generate_series(1, 100) id; create table @.behind [[with (appendonly = true)]] as select * from @.same;"
                                + " create table @.edited as select * from @.same; create table @.indexed as select * from @.same; create table @.tmp_x (id int)"));
        duet.configure(config -> config + sql("tables: {include: ['@.*'], exclude: ['*.TMP_?']}\n"));
        duet.duet("enqueue", "--all", "--wait").ok();
    }

    @Test
    void verifyTellsBehindFromDifferentAndRepairsBoth() {
        assertThat(duet.duet("verify").ok()).contains("4 of 4 tables the same");
        change();
        Cli.Result found = duet.duet("verify", "--json");
        assertThat(found.status()).isEqualTo(3);
        assertThat(kinds(found))
                .isEqualTo(Map.of(
                        "same",
                        "same",
                        "behind",
                        "behind",
                        "edited",
                        "differs",
                        "indexed",
                        "differs",
                        "added",
                        "missing",
                        "local",
                        "only_on_standby"));
        assertThat(duet.duet("verify", "--repair", "--wait").status()).isEqualTo(3);
        assertRepaired();
    }

    @Test
    @Tag("long")
    void verifySeesThatAnEnumSortsOtherwise() {
        duet.onMain(
                sql(
                        "create type @.size as enum ('small', 'large'); create table @.sized (id int, sizes @.size[]) [[distributed by (id)]]"));
        duet.replicate(table("sized"));
        duet.duet("verify", table("sized")).ok();
        duet.onMain(
                sql(
                        "drop table @.sized; drop type @.size; create type @.size as enum ('large', 'small'); create table @.sized (id int, sizes @.size[]) [[distributed by (id)]]"));
        duet.replicate(table("sized"));
        assertThat(duet.duet("verify", table("sized")).out()).contains("differ in column sizes");
        duet.duet("sync-schema");
        duet.replicate(table("sized"));
        duet.duet("verify", table("sized")).ok();
    }

    @Test
    void verifySeesWhatAnExpressionResolvesToAndALeafsOwnDefault() {
        duet.onMain(
                sql(
                        """
                create function @.alike(point, point) returns boolean immutable language sql as 'select true';
                create schema %1$s_other;
                create operator @.= (leftarg = point, rightarg = point, procedure = @.alike);
                create operator %1$s_other.= (leftarg = point, rightarg = point, procedure = point_eq);
                set search_path = %1$s;
                create table places (id int, p point constraint moved check (p is distinct from point(0, 0)));
                create table parted (id int, k int default 1)""".formatted(schema)
                                + (engine == Engine.GREENPLUM
                                        ? " distributed by (id) partition by list (k) (partition a values (1))"
                                        : " partition by list (k); create table parted_1_prt_a partition of parted for values in (1)")));
        duet.duet("enqueue", "--all", "--wait").ok();
        duet.duet("sync-schema");
        duet.duet("verify").ok();
        duet.onReserve(sql("set search_path = " + schema + "_other; alter table @.places drop constraint moved;"
                + " alter table @.places add constraint moved check (p is distinct from point(0, 0));"
                + (engine == Engine.GREENPLUM
                        ? "create table @.x (id int, k int default 2) distributed by (id); alter table @.parted exchange partition a with table @.x; drop table @.x"
                        : "alter table @.parted_1_prt_a alter k set default 2")));
        assertThat(duet.duet("verify", "--repair", "--wait").out())
                .contains("in constraint moved of " + table("places"), "of " + table("parted_1_prt_a"));
        duet.duet("verify").ok();
    }

    @Test
    void duetsOwnWorkIsNeverCalledAChangeOnTheStandby() {
        duet.onMain(sql("""
                create type @.state as enum ('new');
                create table @.typed as select 1 id, 'new'::@.state state;
                create table @.base as select 1 id, 2 n;
                create materialized view @.summary as select id, n from @.base"""));
        duet.duet("enqueue", "--all", "--wait").ok();
        duet.onMain(sql("alter type @.state add value 'paid'"));
        duet.onMain(sql("""
                drop table @.base cascade;
                create table @.base as select 0 as extra, 1 id, 2 n;
                create materialized view @.summary as select id, n from @.base"""));
        duet.replicate(table("base"));
        duet.duet("sync-schema");
        assertThat(kinds(duet.duet("reconcile", "--dry-run", "--json")))
                .containsEntry("summary", "same")
                .containsEntry("typed", "behind")
                .doesNotContainValue("differs");
    }

    @Test
    void reconcileEnqueuesOnlyWhatIsMissingOrChanged() {
        change();
        assertThat(kinds(duet.duet("reconcile", "--dry-run", "--json")))
                .containsEntry("same", "same")
                .containsEntry("local", "only_on_standby");
        assertThat(duet.duet("reconcile", "--wait").err()).contains("Enqueued 4 tables");
        assertThat(duet.duet("reconcile").err()).contains("Enqueued 0 tables");
        assertRepaired();
    }

    @Test
    void reconcileDoesNotEmptyATableThatEtlIsRebuilding() {
        duet.onMain(sql("truncate @.same"));
        duet.duet("reconcile").ok();
        duet.awaitError(table("same"), "waiting for the job that refills it");
        duet.awaitDelivery();
    }

    @Test
    void theControllerReconcilesAndSyncsTheSchemaOnItsSchedule() {
        duet.onMain(sql(
                "create table @.added as select 7 id; create function @.f() returns int language sql as 'select 8'"));
        reconfigure(config -> config.replace("schedule: {", "schedule: {reconcile: 1s, sync_schema: 1s, ")
                + sql("tables: {include: ['@.added']}\n"));
        duet.eventually(() -> assertThatCode(() -> duet.askReserve(sql("select id + @.f() from @.added")))
                .doesNotThrowAnyException());
        duet.awaitDelivery();
    }

    private void change() {
        duet.onMain(sql("insert into @.behind values (0); create table @.added (id int)"));
        duet.onReserve(
                sql(
                        "delete from @.edited where id = 1; insert into @.edited values (-1); create index on @.indexed (id); create table @.local (id int)"));
    }

    private void assertRepaired() {
        duet.duet("verify").ok();
        duet.onMain(sql("drop table @.tmp_x"));
        duet.onReserve(sql("drop table @.local"));
        duet.assertSettled(schema);
    }

    private Map<String, String> kinds(Cli.Result result) {
        return Streams.stream(result.json())
                .collect(toMap(
                        finding -> finding.get("table").asText().replace(schema + ".", ""),
                        finding -> finding.get("kind").asText()));
    }
}
