package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import duet.sandbox.Engine;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Heaps that are large enough for deltas under the default settings. */
class DeltasIT extends OnBothEngines {
    private static final int ROWS = 9000;
    private static final String FILLER = "repeat('x', 1000)";

    @Test
    void onlyChangedRowsTravelWhateverTheKeyAndEveryVersionComesBack() {
        String generated = engine == Engine.POSTGRESQL ? ", twice int generated always as (2 * rank) stored" : "";
        duet.onMain(sql("""
                create type @.kind as enum ('a', 'b');
                create table @.numbered (id int primary key, rank int, filler text, document text%2$s);
                create table @.named (name text not null unique, rank int, filler text);
                create table @.mixed (day date, kind @.kind, code char(9), id bigint, rank int, filler text, primary key (day, kind, code, id));
                create table @.child (id int primary key%4$s);
                insert into @.numbered (id, rank, filler) select n, n, %3$s from generate_series(1, %1$d) n;
                update @.numbered set document = (select string_agg(md5(n::text), '') from generate_series(1, 999) n) where id < 9;
                insert into @.child values (1), (2);
                insert into @.named select e'\\\\n\\t' || n, n, %3$s from generate_series(1, %1$d) n;
                insert into @.mixed select date '2026-01-01' + n %% 9, 'a', n %% 7, n, n, %3$s from generate_series(1, %1$d) n""".formatted(
                        ROWS,
                        generated,
                        FILLER,
                        engine == Engine.POSTGRESQL ? " references @.numbered on delete cascade" : "")));
        duet.duet("sync-schema");
        List<String> keyed = List.of("numbered", "named", "mixed");
        duet.replicate(table("numbered"), table("named"), table("mixed"), table("child"));

        Map<Instant, Map<String, String>> history = new LinkedHashMap<>();
        for (int round = 1; round <= 2; round++) {
            for (String name : keyed) {
                duet.onMain(sql(
                        "update @.%s set filler = 'changed' where rank %% 1000 = %d; delete from @.%1$s where rank between %2$d100 and %2$d199"
                                .formatted(name, round)));
            }
            duet.onMain(sql("""
                    [[set optimizer = on;]] update @.numbered set id = -id where rank = %d500; insert into @.numbered (id) values (%1$d0000);
                    update @.named set name = name || '!' where rank = %1$d500; insert into @.named values ('%1$d');
                    update @.mixed set kind = 'b' where rank = %1$d500; insert into @.mixed values (now(), 'b', '', %1$d)""".formatted(round)));
            try (Db reader = duet.reserve().run("begin isolation level repeatable read")) {
                String seen = sql("select count(*), sum(id), sum(length(filler)) from @.numbered");
                String before = reader.one(seen);
                duet.replicate(table("numbered"), table("named"), table("mixed"));
                assertThat(reader.one(seen)).isEqualTo(before).isNotEqualTo(duet.askReserve(seen));
            }
            keyed.forEach(name -> assertThat(sentRows(name)).as(name).isEqualTo(11));
            assertThat(Oracle.contents(duet.sandbox.reserve(), schema))
                    .isEqualTo(Oracle.contents(duet.sandbox.main(), schema));
            history.put(Instant.now(), Oracle.contents(duet.sandbox.main(), schema));
        }
        duet.assertSettled(schema);
        assertThat(duet.duet("history", table("named")).ok()).contains("went as a delta");
        assertRestoredByHand("named");
        assertRestoredByHand("mixed");

        Map.Entry<Instant, Map<String, String>> first =
                history.entrySet().iterator().next();
        duet.duet(
                        "archive",
                        "restore",
                        table("numbered"),
                        table("named"),
                        table("mixed"),
                        "--at",
                        first.getKey().toString(),
                        "--to",
                        "main",
                        "--yes",
                        "--no-archive")
                .ok();
        assertThat(Oracle.contents(duet.sandbox.main(), schema)).isEqualTo(first.getValue());
        duet.awaitDelivery();
    }

    @Test
    void anyDoubtMeansAFullCopy() {
        create("t", "");
        duet.replicate(table("t"));
        try (Db older = duet.main().run("begin; create temp table held as select 1")) {
            assertThat(sentAfter("insert into @.t values (-1)"))
                    .as("it has only grown")
                    .isEqualTo(1);
            assertThat(sentAfter("insert into @.t values (-2)"))
                    .as("beside an older transaction")
                    .isEqualTo(1);
            older.run("rollback");
        }
        assertThat(sentAfter("delete from @.t where id = 1; insert into @.t values (1)"))
                .as("no key")
                .isEqualTo(ROWS + 2);
        assertThat(sentAfter("delete from @.t where id < 0; alter table @.t add primary key (id)"))
                .as("a new constraint")
                .isEqualTo(ROWS);
        assertThat(sentAfter("update @.t set filler = 'b' where id = 2")).isEqualTo(1);

        duet.onReserve(sql("update @.t set filler = 'tampered' where id = 9"));
        assertThat(sentAfter("update @.t set filler = 'c' where id = 2")).isEqualTo(1);
        assertThat(duet.askReserve(sql("select count(*) from @.t where filler = 'tampered'")))
                .isEqualTo("0");

        sentAfter("update @.t set filler = 'd' where id = 2");
        assertThat(sentAfter("update @.t set filler = filler where id % 2 = 0"))
                .as("a large change")
                .isEqualTo(ROWS);
        assertThat(duet.duet("history", table("t")).ok())
                .contains("it has no unique key", "constraints or indexes have changed", "much of it has changed");
        duet.assertSettled(schema);
    }

    @Test
    void aChainIsNeverKeptUnderOtherConstraintsOrBuckets() {
        duet.onMain(sql("create domain @.word as text"));
        duet.duet("sync-schema");
        create("t", "primary key");
        sentAfter(
                "alter table @.t alter filler type @.word; update @.t set filler = null where id = 1; update @.t set filler = 'bad' where id = 2");
        assertThat(sentAfter("update @.t set filler = '' where id = 1")).isEqualTo(1);
        assertThat(sentAfter("alter table @.t alter filler set not null")).isEqualTo(ROWS);
        assertThat(sentAfter("update @.t set filler = '' where id = 2")).isEqualTo(1);
        assertThat(sentAfter("alter domain @.word add check (value <> 'bad')")).isEqualTo(ROWS);

        assertThat(
                        sentAfter(
                                "delete from @.t where id % 100 = 3; insert into @.t select -n, '' from generate_series(1, 99) n"))
                .isEqualTo(99);
        duet.askState("update version set manifest = replace(manifest, ' & ', ' &  ') where manifest like '%" + schema
                + "%' returning 1");
        assertThat(sentAfter("delete from @.t where id = 9"))
                .as("other buckets than the chain's")
                .isGreaterThan(ROWS);
        duet.duet("archive", "restore", table("t"), "--to", "main", "--as", table("again"), "--yes")
                .ok();
        assertThat(duet.askMain(sql("select count(*) from @.again")))
                .isEqualTo(duet.askMain(sql("select count(*) from @.t")));
    }

    @Test
    void aLargeTableWithAnOwnersFunctionInAnIndexArrives() {
        create("t", "");
        duet.onMain(sql("""
    create role bounder; do $$ begin execute format('grant all on schema %I to bounder', split_part('@.t', '.', 1)); end $$; alter table @.t owner to bounder; set role bounder;
    create function @.bound(n int) returns int language plpgsql immutable as 'begin return n; end';
    create index on @.t (id) where id > @.bound(2); reset role"""));
        duet.duet("sync-schema");
        duet.replicate(table("t"));
        duet.assertSettled(schema);
    }

    @Test
    void aLoadThatEndsWithOtherKeysThanThePrimaryDoesNotCommit() {
        create("t", "primary key");
        duet.replicate(table("t"));
        duet.duet("pause", "--stage", "restore").ok();
        duet.onMain(sql("update @.t set filler = 'new' where id = 1; select duet.enqueue('@.t')"));
        String waiting = sql("select folder from task where stage = 'RESTORE' and tables = '{@.t}'");
        duet.eventually(() -> assertThat(duet.askState(waiting)).isNotEmpty());
        duet.askState(
                "update version set manifest = regexp_replace(manifest, '\"digest\":[0-9]+', '\"digest\":7') where folder = ("
                        + waiting + ") returning 1");
        duet.duet("resume", "--stage", "restore").ok();
        duet.awaitDelivery();
        assertThat(duet.duet("history", table("t")).ok()).contains("other keys than on the primary");
        assertThat(Oracle.contents(duet.sandbox.reserve(), schema))
                .isEqualTo(Oracle.contents(duet.sandbox.main(), schema));
    }

    @Test
    void aStandbyThatWasAwayTakesTheChainOrOneFullCopy() {
        create("t", "primary key");
        duet.replicate(table("t"));
        String loaded = sql(
                "select count(*), sum(bytes) < 99999 from step where tables = '{@.t}' and stage = 'TRANSPORT' and outcome = 'DONE' and id > ");

        String start = duet.askState("select max(id) from step");
        whileAway(
                "delete from @.t where id = 1",
                "insert into @.t values (1), (0)",
                "update @.t set filler = '' where id < 3");
        assertThat(duet.askState(loaded + start)).isEqualTo("3|t");

        start = duet.askState("select max(id) from step");
        whileAway("delete from @.t where id = 1", "delete from @.t where id = 2", "update @.t set filler = filler");
        assertThat(duet.askState(loaded + start)).isEqualTo("1|f");
        duet.assertSettled(schema);
    }

    @Test
    void aCommitThatOnlyTheSegmentsSeeYetIsInTheNextDelta() {
        assumeTrue(engine == Engine.GREENPLUM, "only Greenplum has distributed snapshots");
        create("t", "primary key");
        duet.replicate(table("t"));
        reconfigure(text -> text);
        String dumps =
                "(select sess_id from pg_locks l join pg_stat_activity a on a.pid = l.pid where relation = '@.t'::regclass and application_name like 'duet%')";
        List<String> backends;
        try (Wire.Pause pause = duet.wiring.toMain.pauseBefore("access share mode nowait", "statement_timestamp()")) {
            duet.onMain(sql("insert into @.t values (0); select duet.enqueue('@.t')"));
            pause.awaitReached();
            backends = duet.askMain(
                            sql("select pid from pg_locks where relation = '@.t'::regclass and gp_segment_id >= 0"))
                    .lines()
                    .toList();
            signal("-STOP", backends);
        }
        try {
            duet.eventually(() -> assertThat(duet.askMain(sql(
                            "select count(*) from pg_stat_activity where state = 'active' and backend_xmin is not null and sess_id in "
                                    + dumps)))
                    .isEqualTo("1"));
            duet.onMain(sql("update @.t set filler = 'hidden' where id between 1 and 20"));
        } finally {
            signal("-CONT", backends);
        }
        duet.awaitDelivery();
        assertThat(sentRows("t")).isEqualTo(1);
        assertThat(sentAfter("select 1")).isEqualTo(20);
        duet.assertSettled(schema);
    }

    @Test
    void aFullCopyKeepsEveryValueAndItsIndexesWork() {
        duet.onMain(sql("""
                create table @.t as select n as id, %s as filler, 'NaN'::numeric a, '-0'::float8 b, '-infinity'::timestamptz c, '\\x00ff'::bytea d,
                  interval '1 month -3 days' e, '{"a":  1, "a": 2}'::json f, '[0:1]={NULL,"\u00e4\\\\"}'::text[] g, 'a '::char(4) h, b'101'::varbit i,
                  '10.1.0.0/16'::cidr j, '04:05+03'::timetz k, 1.500::numeric l, null::uuid m from generate_series(1, %d) n [[distributed by (id)]];
                alter table @.t add primary key (id); create index on @.t (md5(id::text)) where id > 1;
                create view @.v as select id, filler from @.t group by id""".formatted(FILLER, ROWS)));
        duet.replicate(table("t"));
        String index = sql("select '@.t_pkey'::regclass::oid");
        String before = duet.askReserve(index);
        assertThat(sentAfter("update @.t set id = -id where id > 4000")).isEqualTo(ROWS);

        assertThat(duet.askReserve(index)).isEqualTo(before);
        try (Db db = duet.reserve()
                .run(
                        sql(
                                "set enable_seqscan = off; [[set optimizer = off;]] set default_transaction_read_only = off"))) {
            assertThat(db.one(sql("select count(*) from @.t where id between -4500 and 100")))
                    .isEqualTo("600");
            assertThat(db.one(sql("select id from @.t where md5(id::text) = md5('7') and id > 1")))
                    .isEqualTo("7");
            assertThatThrownBy(() -> db.run(sql("insert into @.t values (7)"))).hasMessageContaining("duplicate key");
        }
        assertThat(newestPart("t").at("/format/binary").asBoolean()).isEqualTo(engine == Engine.POSTGRESQL);
        duet.assertSettled(schema);
    }

    private void create(String name, String key) {
        duet.onMain(sql(
                "create table @.%s (id int %s, filler text) [[distributed by (id)]]; insert into @.%1$s select generate_series(1, %d), %s"
                        .formatted(name, key, ROWS, FILLER)));
    }

    private void whileAway(String... changes) {
        duet.duet("pause", "--stage", "transport").ok();
        for (String change : changes) {
            duet.onMain(sql(change + "; select duet.enqueue('@.t')"));
            String request = duet.askMain("select id from duet.queue order by enqueued_at desc limit 1");
            duet.eventually(
                    () -> assertThat(duet.askState("select destination from need where request = '" + request + "'"))
                            .isEqualTo("reserve"));
        }
        duet.duet("resume", "--stage", "transport").ok();
        duet.awaitDelivery();
    }

    private void assertRestoredByHand(String name) {
        Oracle.restoreByHand(duet.sandbox.archive(), table(name), duet.sandbox.main());
        try (Db db = duet.main()) {
            assertThat(Oracle.digest(db.copyOut("public.restored"))).isEqualTo(Oracle.digest(db.copyOut(table(name))));
            db.run("drop table public.restored");
        }
    }

    private static void signal(String signal, List<String> processes) {
        processes.forEach(id -> Cli.run(new ProcessBuilder("sh", "-c", "kill " + signal + " " + id))
                .ok());
    }

    private long sentAfter(String change) {
        duet.onMain(sql(change));
        duet.replicate(table("t"));
        return sentRows("t");
    }

    private long sentRows(String name) {
        return Oracle.sentRows(duet.sandbox.archive(), table(name));
    }

    private JsonNode newestPart(String name) {
        return Oracle.newestWith(duet.sandbox.archive(), table(name))
                .findParents("fingerprint")
                .get(0);
    }
}
