package duet.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A wrong skip is silent data loss, and a missed one is lag. */
class IncrementalIT extends OnBothEngines {
    private static final List<String> TABLES = List.of("heap", "rows", "columns", "parted");
    // %1$s is a table, and %2$d a number that is new in each round. The intake passes what it gets on by rules.
    private static final List<String> STEPS = List.of(
            "select 1",
            "insert into %1$s (id, k) select g + %2$d, g %% 3 from generate_series(1, 20) g",
            "insert into %1$s (id, k) values (%2$d, 1)",
            "update %1$s set v = 'v%2$d' where id %% 7 = %2$d %% 7",
            "update %1$s set k = 2 where k = 1 and id %% 2 = 0",
            "update %1$s set id = id + 1 where id = (select max(id) from %1$s)",
            "delete from %1$s where id %% 9 = %2$d %% 9",
            "delete from %1$s where id = (select min(id) from %1$s); insert into %1$s (id, k) values (%2$d, 0)",
            "begin; insert into %1$s (id, k) values (%2$d, 2); delete from %1$s where k = 1; rollback",
            "begin; savepoint a; insert into %1$s (id, k) values (%2$d, 2); release a; savepoint b; delete from %1$s; rollback to b; commit",
            "insert into %1$s_intake values (%2$d), (%2$d + 1)",
            "update %1$s_intake set id = %2$d",
            "delete from %1$s_intake; insert into %1$s_intake values (%2$d)",
            "with gone as (delete from %1$s where id %% 11 = %2$d %% 11 returning 1) select count(*) from gone",
            "do $$ begin insert into %1$s (id, k) values (%2$d, 0); exception when division_by_zero then null; end $$",
            "prepare p as insert into %1$s (id, k) values ($1, 2); execute p(%2$d)",
            "copy %1$s (id, k) from program 'echo %2$d,1' csv",
            "[[copy %1$s (id, k) from program 'true <SEGID>' csv on segment]]",
            "[[alter table %1$s set with (reorganize = true)]]",
            "truncate %1$s; insert into %1$s (id, k) select g, g %% 3 from generate_series(1, 30) g",
            "vacuum %1$s",
            "vacuum freeze %1$s",
            "vacuum full %1$s",
            "alter table %1$s add column extra int default %2$d; alter table %1$s drop column extra",
            "on one segment",
            "late",
            "tamper");
    /** Either optimizer refuses some writes to some tables, such as the planner a move between partitions. */
    private static final String UNSUPPORTED = "0A000|23514|42P10|42P17";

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
        duet.onMain(sql("insert into @.columns select g, 0, repeat('x', 1000) from generate_series(1, 9000) g"));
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
        assertThat(freshRows()).isEqualTo(Map.of("heap", 0L, "rows", 0L, "parted", 2L, "columns", 3L));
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
    void aRowThatMovesToASegmentWithTheSameTransactionNumberIsNoticed() {
        assumeTrue(engine == Engine.GREENPLUM, "only segments count transactions apart");
        duet.onMain(sql("create table @.probe as select g id from generate_series(1, 20) g distributed by (id);"
                + " create table @.t (id int) distributed by (id)"));
        List<String> ids = duet.askMain(
                        sql("select min(id) from @.probe group by gp_segment_id order by gp_segment_id"))
                .lines()
                .toList();
        // The controller's own writes would use up numbers.
        duet.stopControllers();
        long xmin = Math.max(burnUntil(0, 0), burnUntil(1, 0)) + 100;
        burnUntil(0, xmin);
        duet.onMain(sql("set gp_autostats_mode = none; insert into @.t values (" + ids.get(0) + ")"));
        assertThat(duet.askMain(sql("select xmin from @.t"))).isEqualTo("" + xmin);
        duet.startController();
        duet.replicate(table("t"));
        duet.stopControllers();
        duet.onMain(sql("delete from @.t"));
        burnUntil(1, xmin);
        duet.onMain(sql("set gp_autostats_mode = none; insert into @.t values (" + ids.get(1) + ")"));
        assertThat(duet.askMain(sql("select xmin from @.t"))).isEqualTo("" + xmin);
        duet.startController();
        duet.replicate(table("t"));
        assertThat(duet.askReserve(sql("select id from @.t"))).isEqualTo(ids.get(1));
    }

    @Test
    void aRefreshedTableDoesNotGrowAndIsNotCalledChanged() {
        String size = sql("select pg_relation_size('@.rows')");
        long first = Long.parseLong(duet.askReserve(size));
        for (int round = 0; round < 3; round++) {
            duet.onMain(sql("update @.rows set v = 'again'"));
            duet.replicate(table("rows"));
        }
        duet.eventually(() -> assertThat(Long.parseLong(duet.askReserve(size))).isLessThan(first * 3 / 2));
        duet.configure(text -> text + sql("tables: {include: ['@.rows']}\n"));
        assertThat(duet.duet("reconcile", "--dry-run").ok()).contains("1 of 1 table the same");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "begin isolation level repeatable read; select 1",
                // As psql's queries do, and JDBC's own do not, this keeps the leaves locked on the segments.
                "begin; do $$ begin perform count(*) from @.rows; perform count(*) from @.columns; perform count(*) from @.parted; end $$"
            })
    void spaceThatAReaderKeptFromVacuumIsFreedAfterIt(String reading) {
        assumeTrue(engine == Engine.GREENPLUM, "PostgreSQL has autovacuum");
        long first = appendOptimizedBytes();
        try (Db reader = duet.reserve().run(sql(reading))) {
            refreshAndAwaitFruitlessVacuums();
            assertThat(appendOptimizedBytes()).isGreaterThan(first * 3 / 2);
            reader.run("commit");
        }
        assertVacuumsEndWith(first);
        duet.configure(text -> text + sql("tables: {include: ['@.*']}\n"));
        assertThat(duet.duet("reconcile", "--dry-run").ok()).contains("4 of 4 tables the same");
    }

    @Test
    void aVacuumThatIsOwedFollowsARename() {
        assumeTrue(engine == Engine.GREENPLUM, "PostgreSQL has autovacuum");
        long first = appendOptimizedBytes();
        try (Db reader = duet.reserve().run("begin isolation level repeatable read; select 1")) {
            refreshAndAwaitFruitlessVacuums();
            duet.onMain(sql("alter table @.parted rename to renamed"));
            duet.configure(text -> text + sql("tables: {include: ['@.*']}\n"));
            assertThat(duet.duet("sync-schema", "--allow-drops").ok()).contains("rename to " + table("renamed"));
            reader.run("commit");
        }
        assertVacuumsEndWith(first);
    }

    private void refreshAndAwaitFruitlessVacuums() {
        duet.onMain(sql(
                "update @.rows set v = 'again'; update @.columns set v = 'again'; update @.parted set v = 'again'"));
        replicateAll();
        duet.eventually(() -> assertThat(
                        duet.askReserve(
                                sql(
                                        "select count(distinct item) from duet.follow_ups where kind = 'VACUUM_AGAIN' and item like '@.%'")))
                .isEqualTo("5"));
    }

    private void assertVacuumsEndWith(long bytes) {
        duet.eventually(() -> assertThat(duet.askReserve(sql("select item from duet.follow_ups where item like '@.%'")))
                .isEmpty());
        assertThat(appendOptimizedBytes()).isLessThan(bytes * 11 / 10);
    }

    private long appendOptimizedBytes() {
        return Long.parseLong(duet.askReserve(
                sql("select sum(pg_relation_size(relid)) from pg_appendonly where relid::regclass::text like '@.%'")));
    }

    /** Each kind of write meets each kind of table under each optimizer, in an order that the seed decides. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void afterAWriteByAnyRouteBothSitesAgree(boolean asIfLarge) {
        assumeTrue(engine == Engine.GREENPLUM || !asIfLarge, "PostgreSQL tells changes alike at any size");
        if (asIfLarge) {
            reconfigure(text -> text + Installation.AS_IF_LARGE);
        }
        TABLES.forEach(name -> duet.onMain(duet.dialect("""
                create table %1$s_intake (id int) [[distributed randomly]];
                insert into %1$s_intake values (1);
                create rule i as on insert to %1$s_intake do also insert into %1$s (id, k) values (new.id, 1);
                create rule u as on update to %1$s_intake do instead update %1$s set v = 'by rule' where id %% 5 = 0;
                create rule d as on delete to %1$s_intake do instead delete from %1$s where id = (select min(id) from %1$s)""".formatted(table(name)))));
        long seed = Long.getLong("duet.seed", 11);
        Random random = new Random(seed);
        List<List<String>> writes =
                Lists.cartesianProduct(STEPS, engine == Engine.GREENPLUM ? List.of("on", "off") : List.of(""));
        Map<String, List<List<String>>> orders = Maps.toMap(TABLES, name -> {
            List<List<String>> order = new ArrayList<>(writes);
            Collections.shuffle(order, random);
            return order;
        });
        for (int round = 1; round <= Integer.getInteger("duet.rounds", writes.size()); round++) {
            List<List<String>> taken = new ArrayList<>();
            List<Db> late = new ArrayList<>();
            for (String name : TABLES) {
                List<String> write = orders.get(name).get(round % writes.size());
                taken.add(write);
                write(table(name), write.get(0).formatted(table(name), 1000 * round), write.get(1), late);
            }
            replicateAll();
            assertThat(contents(duet.sandbox.reserve()))
                    .as("seed %d, round %d: %s", seed, round, taken)
                    .isEqualTo(contents(duet.sandbox.main()));
            late.forEach(job -> job.run("commit").close());
        }
        TABLES.forEach(name -> duet.onMain("drop table " + table(name) + "_intake"));
        replicateAll();
        duet.assertSettled(schema);
    }

    private Map<String, String> contents(Endpoint site) {
        return Maps.filterKeys(Oracle.contents(site, schema), name -> !name.endsWith("_intake"));
    }

    private void write(String table, String step, String optimizer, List<Db> late) {
        switch (step) {
            case "late" -> {
                late.add(duet.main()
                        .run("begin; insert into " + table + " (id, k) select -g, 1 from generate_series(1, 9) g"));
                duet.onMain("insert into " + table + " (id, k) select g, 1 from generate_series(1, 9) g");
            }
            case "tamper" -> duet.onReserve("delete from " + table + " where k = 1 and id % 2 = 0");
            case "on one segment" -> deleteInUtilityMode(table);
            default -> {
                try (Db db = duet.main().run(optimizer.isEmpty() ? "" : "set optimizer = " + optimizer)) {
                    db.run(duet.dialect(step));
                } catch (IllegalStateException e) {
                    assertThat(((SQLException) e.getCause()).getSQLState())
                            .as(e.getMessage())
                            .matches(UNSUPPORTED);
                }
            }
        }
    }

    private void deleteInUtilityMode(String table) {
        if (engine == Engine.GREENPLUM) {
            onSegment(1, List.of("delete from " + table + " where id % 4 = 1"));
        }
    }

    /** Runs each statement in a transaction of its own, and returns their output. */
    private String onSegment(int segment, List<String> statements) {
        Endpoint main = duet.sandbox.main();
        String port = duet.askMain("select port from gp_segment_configuration where content = " + segment);
        ProcessBuilder psql = new ProcessBuilder("psql", main.url().replace(":" + main.port(), ":" + port), "-XAt");
        statements.forEach(statement -> psql.command().addAll(List.of("-c", statement)));
        psql.environment()
                .putAll(Map.of(
                        "PGOPTIONS",
                        "-c gp_session_role=utility",
                        "PGPASSWORD",
                        main.password().value()));
        return Cli.run(psql).ok().strip();
    }

    /** Uses up a segment's transactions until its next has at least this number, and returns that number. */
    private long burnUntil(int segment, long xmin) {
        String burn = "select txid_current()";
        long next = Long.parseLong(onSegment(segment, List.of(burn))) + 1;
        if (next < xmin) {
            onSegment(segment, Collections.nCopies((int) (xmin - next), burn));
        }
        return Math.max(next, xmin);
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
