package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import duet.sandbox.Engine;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a standby's readers notice of a change of definition: never an empty table, and an error only after a rebuild. */
class ReadersIT extends OnBothEngines {
    private static final String AO = "with (appendonly = true)";
    private static final String AOCO = "with (appendonly = true, orientation = column)";

    static Stream<Arguments> changes() {
        return Stream.of("", AO, AOCO)
                .flatMap(storage -> Stream.of(
                                "add extra int default 7",
                                "drop spare",
                                "alter name type varchar(50)",
                                "alter id type bigint")
                        .map(change -> Arguments.of(storage, change)));
    }

    @ParameterizedTest
    @MethodSource("changes")
    void anOlderSnapshotSeesAllRowsAndAWaitingReaderGoesOn(String storage, String change) throws Exception {
        createTable(storage);
        String identity = sql("select '@.t'::regclass::oid");
        String before = duet.askReserve(identity);
        CompletableFuture<String> waiting;
        try (Db older = duet.reserve().run("begin isolation level repeatable read; select 1")) {
            duet.onMain(sql("[[drop index @.t_name_idx;]] alter table @.t " + change
                    + "; [[create index on @.t (name);]] select duet.enqueue('@.t')"));
            duet.eventually(() -> assertThat(duet.askReserve(versions()).equals("2")
                            || duet.askState("select error from task where error is not null")
                                    .contains("has a snapshot"))
                    .as("loaded, or waiting for the snapshot")
                    .isTrue());

            assertThat(older.one(sql("select count(*) from @.t"))).isEqualTo("100");
        }
        duet.awaitDelivery();

        duet.onMain(sql("drop table @.t"));
        try (Wire.Pause load = duet.wiring.toReserve.pauseBefore(Wire.LOAD)) {
            duet.onMain(definition(storage) + sql("; select duet.enqueue('@.t')"));
            load.awaitReached();
            waiting = whileWaiting("select count(*) from @.t");
        }
        assertThat(waiting.get()).isEqualTo("100");
        duet.assertSettled(schema);
        assertThat(duet.askReserve(identity)).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "alter table @.t add extra int default 7",
                "alter table @.t rename to old; create table @.t with (fillfactor = 50) as table @.old; drop table @.old"
            })
    void aReaderThatKeepsItsSnapshotWhileItWaitsSeesAllRowsOrAnError(String change) throws Exception {
        createTable(engine == Engine.GREENPLUM ? AO : "");
        CompletableFuture<String> waiting;
        try (Wire.Pause load = duet.wiring.toReserve.pauseBefore(Wire.LOAD)) {
            duet.onMain(sql(change + "; select duet.enqueue('@.t')"));
            load.awaitReached();
            waiting = whileWaiting("begin isolation level repeatable read", "select count(*) from @.t");
        }
        assertThat(waiting.exceptionally(error -> "an error").get()).isIn("100", "an error");
        duet.assertSettled(schema);
    }

    @Test
    void aNewTableWaitsForOlderSnapshotsUntilTheirGraceIsOver() {
        assumeTrue(engine == Engine.GREENPLUM, "PostgreSQL shows a new table's rows to every snapshot");
        reconfigure(text -> text.replace("timeouts: {", "timeouts: {reader_grace: 3s, "));
        try (Db older = duet.reserve().run("begin isolation level repeatable read; select 1")) {
            duet.onMain(definition(AO) + sql("; select duet.enqueue('@.t')"));
            duet.awaitError(table("t"), "has a snapshot in which it would be empty");
            duet.assertSettled(schema);
            assertThatThrownBy(() -> older.one(sql("select count(*) from @.t"))).hasMessageContaining("terminating");
        }
    }

    @Test
    void aGroupWithANewTableIsNotSeenMixed() {
        duet.onMain(sql(
                "create table @.a (id int primary key) [[distributed by (id)]]; create table @.refers (id int references @.a) [[distributed by (id)]];"
                        + " insert into @.a values (1); select duet.enqueue_group(array['@.a', '@.refers'])"));
        duet.awaitDelivery();
        try (Db older = duet.reserve().run("begin isolation level repeatable read; select 1")) {
            duet.onMain(
                    sql(
                            "insert into @.a values (2); create table @.b as table @.a; select duet.enqueue_group(array['@.a', '@.b'])"));
            duet.awaitError(table("b"), "has a snapshot");
            assertThat(older.one(sql("select count(*) from @.a"))).isEqualTo("1");
        }
        duet.assertSettled(schema);
    }

    @Test
    void anOlderSnapshotNeverSeesARenamedColumnAsNull() {
        duet.onMain(sql("create table @.a (id int, amount int); create table @.b (id int primary key) ;"
                + " create table @.c (id int references @.b); create table @.d (id int) [[with (appendonly = true)]];"
                + " insert into @.a values (1, 100); select duet.enqueue_group(array['@.a', '@.b', '@.c', '@.d'])"));
        duet.awaitDelivery();
        try (Db older = duet.reserve().run("begin isolation level repeatable read; select 1")) {
            duet.onMain(sql(
                    "alter table @.a rename amount to total; insert into @.b values (1); insert into @.d values (1);"
                            + " select duet.enqueue_group(array['@.a', '@.b', '@.d'])"));
            duet.awaitError(table("a"), "has a snapshot");
            assertThat(older.one(sql("select * from @.a"))).isEqualTo("1|100");
        }
        duet.assertSettled(schema);
    }

    private String versions() {
        return sql("select count(distinct sequence) from duet.applied where table_name = '@.t'");
    }

    private void createTable(String storage) {
        assumeTrue(engine == Engine.GREENPLUM || storage.isEmpty(), "PostgreSQL has only heaps");
        duet.onMain(definition(storage));
        duet.replicate(table("t"));
    }

    private String definition(String storage) {
        return sql("create table @.t (id int, spare int, name varchar(10)) " + storage + " [[distributed by (id)]];"
                + " create index on @.t (name); insert into @.t select g, g, 'n' || g from generate_series(1, 100) g");
    }

    /** Starts a reader, and returns once it waits for a lock. */
    private CompletableFuture<String> whileWaiting(String... statements) {
        CompletableFuture<String> result = CompletableFuture.supplyAsync(
                () -> {
                    try (Db reader = duet.reserve()) {
                        Stream.of(statements).limit(statements.length - 1L).forEach(reader::run);
                        return reader.one(sql(statements[statements.length - 1]));
                    }
                },
                work -> new Thread(work).start());
        duet.eventually(() -> assertThat(duet.askReserve("select count(*) > 0 from pg_locks where not granted"))
                .isEqualTo("t"));
        return result;
    }
}
