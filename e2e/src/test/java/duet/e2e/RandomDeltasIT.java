package duet.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import duet.sandbox.Engine;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Random histories of heaps, with faults between and during their copies. -Dduet.seed and -Dduet.rounds vary them. */
@Tag("long")
class RandomDeltasIT extends OnBothEngines {
    private static final List<String> TABLES = List.of("numbered", "named", "paired", "parted", "keyless", "owned");

    // %1$s is a table, and %2$d a number that is new in each step.
    private static final String INSERT =
            "insert into %1$s (id, k, v) select %2$d + n, n %% 3, 'new' from generate_series(1, 9) n";
    private static final String UPDATE = "update %1$s set v = 'v%2$d' where id %% 41 = %2$d %% 41";
    private static final String DELETE = "delete from %1$s where id %% 97 = %2$d %% 97";
    private static final List<String> STEPS = List.of(
            INSERT,
            INSERT,
            UPDATE,
            DELETE,
            "delete from %1$s where id between %2$d %% 900 and %2$d %% 900 + 70",
            "update %1$s set id = %2$d + 50 where id = (select min(id) from %1$s)",
            "update %1$s set k = (k + 1) %% 3 where id %% 53 = %2$d %% 53",
            "update %1$s set v = (select string_agg(md5(n::text), '') from generate_series(%2$d, %2$d + 400) n) where id %% 301 = %2$d %% 301",
            "begin; create temp table back on commit drop as select id, k from %1$s where id %% 61 = 1; delete from %1$s where id %% 61 = 1;"
                    + " insert into %1$s (id, k, v) select id, k, 'back%2$d' from back; commit",
            "begin; savepoint a; " + UPDATE + "; release a; savepoint b; delete from %1$s; rollback to b; " + INSERT
                    + "; commit",
            "begin; " + UPDATE + "; " + DELETE + "; rollback",
            "vacuum freeze %1$s",
            "vacuum %1$s");
    private static final String SWAP = "update %1$s set id = 1001 - id where id in (500, 501)";

    private final long seed = Long.getLong("duet.seed", 17);
    private final Random random = new Random(seed);
    private final Map<String, Runnable> open = new HashMap<>();
    private final List<String> played = new ArrayList<>();
    private int number = 1000;

    @Test
    void bothSitesAndEveryArchivedVersionAgreeWithThePrimary() {
        reconfigure(text -> text.replace("attempts: 4", "attempts: 20") + Installation.AS_IF_LARGE);
        createTables();
        Map<Instant, Map<String, String>> history = new LinkedHashMap<>();
        for (int round = 0; round < Integer.getInteger("duet.rounds", 12); round++) {
            played.clear();
            for (int burst = random.nextInt(2); burst < 2; burst++) {
                TABLES.forEach(this::play);
                duet.onMain(TABLES.stream()
                        .map(name -> "select duet.enqueue('" + table(name) + "')")
                        .collect(joining(";")));
                strike();
            }
            duet.wiring.mend();
            duet.awaitDelivery();
            assertThat(Oracle.contents(duet.sandbox.reserve(), schema))
                    .as("seed %d, round %d: %s", seed, round, played)
                    .isEqualTo(Oracle.contents(duet.sandbox.main(), schema));
            history.put(Instant.now(), Oracle.contents(duet.sandbox.main(), schema));
        }
        open.values().forEach(Runnable::run);
        duet.replicate(TABLES.stream().map(this::table).toArray(String[]::new));
        duet.assertSettled(schema);
        String messages =
                duet.askState(sql("select message from step where tables[1] like '@.%' and message is not null"));
        assertThat(messages).doesNotContain("do not agree", "after its delta", "a delta has taken", "two scans");
        assertThat(messages.lines().filter(line -> line.contains("went as a delta")))
                .hasSizeGreaterThan(2 * history.size());

        List<Instant> times = new ArrayList<>(history.keySet());
        Collections.shuffle(times, random);
        for (Instant time : times.subList(0, times.size() / 6)) {
            duet.duet(
                            "archive",
                            "restore",
                            "--to",
                            "main",
                            "--yes",
                            "--no-archive",
                            "--at",
                            time.toString(),
                            "--schema",
                            schema,
                            "--as",
                            schema + "_then")
                    .ok();
            assertThat(Oracle.contents(duet.sandbox.main(), schema + "_then").values())
                    .as("seed %d", seed)
                    .containsExactlyInAnyOrderElementsOf(history.get(time).values());
        }
        duet.awaitDelivery();
    }

    private void createTables() {
        String role = "create role owner_" + schema;
        duet.onReserve(role);
        duet.onMain(role
                + sql("""
                ; create table @.numbered (id int, k int, v text, primary key (id)%s);
                create table @.named (id int, k int, v text, name uuid primary key default md5(random()::text)::uuid);
                create table @.paired (id int not null, k int not null, v text, at timestamptz not null default now(), unique (id, k, at));
                create table @.keyless (id int, k int, v text) [[distributed randomly]];
                create table @.owned (id int primary key, k int, v text);
                create function @.half(int) returns int language sql immutable as 'select $1 / 2';
                alter function @.half(int) owner to owner_%s; alter table @.owned owner to owner_%2$s;
                create index on @.owned (@.half(id));
                create table @.parted (id int, k int, v text, primary key (id, k)) [[distributed by (id)]] partition by range (k)""".formatted(engine == Engine.POSTGRESQL ? " deferrable" : "", schema)
                        + (engine == Engine.GREENPLUM
                                ? " (start (0) end (3) every (1))"
                                : IntStream.range(0, 3)
                                        .mapToObj(k ->
                                                "; create table @.p%d partition of @.parted for values from (%1$d) to (%d)"
                                                        .formatted(k, k + 1))
                                        .collect(joining()))));
        TABLES.forEach(name -> duet.onMain(
                "insert into " + table(name) + " (id, k, v) select n, n % 3, 'first' from generate_series(1, 1000) n"));
        duet.duet("sync-schema");
        duet.replicate(TABLES.stream().map(this::table).toArray(String[]::new));
    }

    /** A table with an open transaction takes no other write, since on Greenplum that would wait for it. */
    private void play(String name) {
        if (open.containsKey(name)) {
            if (random.nextBoolean()) {
                open.remove(name).run();
            }
            return;
        }
        for (int count = random.nextInt(3); count > 0; count--) {
            String step =
                    name.equals("keyless") && random.nextInt(6) > 0 ? INSERT : STEPS.get(random.nextInt(STEPS.size()));
            duet.onMain(sqlOf(name, random.nextInt(40) == 0 ? "vacuum full %1$s" : step));
        }
        if (name.equals("numbered") && engine == Engine.POSTGRESQL) {
            duet.onMain(sqlOf(name, SWAP));
        }
        if (random.nextInt(4) == 0) {
            begin(name);
        }
    }

    private void begin(String name) {
        Db db = duet.main()
                .run(sqlOf(
                        name,
                        "begin; savepoint s; " + (name.equals("keyless") ? "" : UPDATE) + "; release s; " + INSERT));
        String end = random.nextInt(4) == 0 ? "rollback" : "commit";
        if (engine == Engine.POSTGRESQL && random.nextBoolean()) {
            db.run("prepare transaction '" + table(name) + "'").close();
            open.put(name, () -> duet.onMain(end + " prepared '" + table(name) + "'"));
        } else {
            open.put(name, () -> db.run(end).close());
        }
    }

    private String sqlOf(String name, String step) {
        number += 101;
        played.add(step.formatted(table(name), number));
        return Iterables.getLast(played);
    }

    private void strike() {
        Unchecked.run(() -> Thread.sleep(random.nextInt(400)));
        int fault = random.nextInt(14);
        played.add("fault " + fault);
        switch (fault) {
            case 0 -> {
                Unchecked.run(() -> duet.controller().destroyForcibly().waitFor());
                duet.startController();
            }
            case 1, 2 -> duet.wiring.link.cut();
            case 3 -> duet.askState(sql("delete from baseline where part = '@.numbered' returning 1"));
            case 4 -> duet.onReserve(sql("update @.paired set v = 'tampered' where id % 100 = 7"));
            default -> {}
        }
        if (fault == 4) {
            duet.enqueue(table("paired"));
        }
    }
}
