package duet.e2e;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.common.collect.Streams;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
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
