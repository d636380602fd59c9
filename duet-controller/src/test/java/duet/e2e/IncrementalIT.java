package duet.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import duet.sandbox.Engine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A wrong skip is silent data loss, and a missed one is lag. */
class IncrementalIT extends OnBothEngines {
    private static final List<String> TABLES = List.of("heap", "rows", "columns", "parted");
    private static final List<String> STEPS = List.of(
            "select 1",
            "insert into %1$s (id, k) select g + %2$d, g %% 3 from generate_series(1, 20) g",
            "insert into %1$s (id, k) select g + %2$d, 1 from generate_series(1, 20) g",
            "update %1$s set v = 'v%2$d' where id %% 7 = %2$d %% 7",
            "delete from %1$s where id %% 9 = %2$d %% 9",
            "delete from %1$s where id = (select min(id) from %1$s); insert into %1$s (id, k) values (%2$d, 0)",
            "begin; insert into %1$s (id, k) values (%2$d, 2); delete from %1$s where k = 1; rollback",
            "truncate %1$s; insert into %1$s (id, k) select g, g %% 3 from generate_series(1, 30) g",
            "vacuum %1$s",
            "vacuum full %1$s",
            "alter table %1$s drop column v; alter table %1$s add column v text default 'again %2$d'",
            "late",
            "tamper");

    @BeforeEach
    void createTables() {
        String columns = " (id int, k int, v text) ";
        duet.onMain(sql("create table @.heap" + columns + "[[distributed by (id)]];"
                + "create table @.rows" + columns + "[[with (appendonly = true) distributed by (id)]];"
                + "create table @.columns" + columns
                + "[[with (appendonly = true, orientation = column) distributed randomly]];"
                + "create table @.parted" + columns
                + (engine == Engine.GREENPLUM
                        ? "with (appendonly = true) distributed by (id) partition by range (k) (start (0) end (3) every (1))"
                        : "partition by range (k);"
                                + IntStream.range(0, 3)
                                        .mapToObj(k ->
                                                "create table @.p%d partition of @.parted for values from (%1$d) to (%d)"
                                                        .formatted(k, k + 1))
                                        .collect(joining(";")))));
        TABLES.forEach(name ->
                duet.onMain("insert into " + table(name) + " select g, g % 3, 'first' from generate_series(1, 300) g"));
        replicateAll();
    }

    @Test
    void onlyWhatChangedIsCopiedEvenAfterTheStandbyWasVacuumed() {
        duet.onMain(sql("delete from @.rows where id < 200"));
        replicateAll();
        duet.onReserve(sql("vacuum analyze @.rows"));
        String keptLeaf = sql("select min(tableoid::bigint) from @.parted where k = 2");
        String before = duet.askReserve(keptLeaf);
        duet.onMain(sql(
                engine == Engine.GREENPLUM
                        ? "alter table @.parted add partition next start (3) end (4) with (appendonly = true); alter table @.parted drop partition for (0)"
                        : "create table @.p3 partition of @.parted for values from (3) to (4); drop table @.p0"));
        duet.onMain(
                sql("insert into @.parted values (1, 3), (2, 3); insert into @.columns values (1, 1), (2, 2), (3, 0)"));
        replicateAll();
        assertThat(freshRows())
                .isEqualTo(Map.of(
                        "heap", 0L, "rows", 0L, "parted", 2L, "columns", engine == Engine.GREENPLUM ? 3L : 303L));
        assertThat(duet.askReserve(keptLeaf)).isEqualTo(before);
        duet.assertSettled(schema);

        duet.duet("enqueue", table("heap"), "--full", "--wait").ok();
        duet.awaitDelivery();
        assertThat(freshRows()).containsEntry("heap", 300L);
    }

    @Test
    void anAlteredCompositeTypeCountsAsAChange() {
        duet.onMain(
                sql("create type @.pair as (a int, b int); create table @.typed as select 1 id, row(1, 2)::@.pair p"));
        duet.replicate(table("typed"));
        duet.onMain(sql("alter type @.pair drop attribute b; alter type @.pair add attribute b int"));
        duet.replicate(table("typed"));
        assertThat(duet.askReserve(sql("select p from @.typed"))).isEqualTo("(1,)");
    }

    @Test
    void aGeneratedColumnThatBecomesOrdinaryCountsAsAChange() {
        assumeTrue(engine == Engine.POSTGRESQL, "Greenplum 6 has no generated columns");
        duet.onMain(
                sql("create table @.t (a int, g int generated always as (a * 2) stored); insert into @.t values (1)"));
        duet.replicate(table("t"));
        duet.onMain(sql("alter table @.t alter g drop expression; select duet.enqueue('@.t')"));
        duet.assertSettled(schema);
    }

    @Test
    void afterEveryRandomStepBothSitesAgree() {
        long seed = Long.getLong("duet.seed", 11);
        Random random = new Random(seed);
        for (int round = 1; round <= Integer.getInteger("duet.rounds", 12); round++) {
            List<String> taken = new ArrayList<>();
            List<Db> late = new ArrayList<>();
            for (String name : TABLES) {
                String step = STEPS.get(random.nextInt(STEPS.size())).formatted(table(name), 1000 * round);
                taken.add(step);
                switch (step) {
                    case "late" -> {
                        late.add(duet.main()
                                .run("begin; insert into " + table(name)
                                        + " (id, k) select -g, 1 from generate_series(1, 9) g"));
                        duet.onMain("insert into " + table(name) + " (id, k) select g, 1 from generate_series(1, 9) g");
                    }
                    case "tamper" -> duet.onReserve("delete from " + table(name) + " where k = 1 and id % 2 = 0");
                    default -> duet.onMain(step);
                }
            }
            replicateAll();
            assertThat(Oracle.contents(duet.sandbox.reserve(), schema))
                    .as("seed %d, round %d: %s", seed, round, taken)
                    .isEqualTo(Oracle.contents(duet.sandbox.main(), schema));
            late.forEach(job -> job.run("commit").close());
        }
        replicateAll();
        duet.assertSettled(schema);
    }

    private void replicateAll() {
        duet.onMain(TABLES.stream()
                .map(name -> "select duet.enqueue('" + table(name) + "')")
                .collect(joining(";")));
        duet.awaitDelivery();
    }

    /** The rows in the chunks that each table's newest version wrote itself. */
    private Map<String, Long> freshRows() {
        Map<String, Long> rows = new HashMap<>();
        for (JsonNode manifest : Oracle.manifests(duet.sandbox.archive())) {
            manifest.get("tables")
                    .forEach(table -> rows.put(
                            table.findValue("name").asText().replace(schema + ".", ""),
                            table.findParents("sha256").stream()
                                    .filter(chunk -> chunk.get("folder").equals(manifest.get("folder")))
                                    .mapToLong(chunk -> chunk.get("rows").asLong())
                                    .sum()));
        }
        return Maps.filterKeys(rows, TABLES::contains);
    }
}
