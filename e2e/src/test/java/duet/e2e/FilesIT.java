package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import duet.sandbox.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Append-optimized tables go as their files, under the default settings. */
class FilesIT extends OnBothEngines {
    private static final String ROWS = "select g id, md5(g::text) v, g / 3.0 amount from generate_series(%d, %d) g";

    @Override
    boolean concerns(Engine other) {
        return other == Engine.GREENPLUM;
    }

    @Test
    void onlyWhatIsNewIsSentAndAnyVersionComesBack() {
        create("t", "orientation = column");
        long whole = send("t", "went as files");
        String first = Oracle.digest(rowsOnMain("t"));
        String then = duet.askMain("select to_char(now() at time zone 'UTC', 'YYYY-MM-DD\"T\"HH24:MI:SS.US\"Z\"')");

        duet.onMain(sql("insert into @.t " + ROWS.formatted(1, 1000)));
        assertThat(send("t", "went as the tails of files")).isLessThan(whole / 100);
        duet.onMain(
                sql(
                        "update @.t set amount = 0 where id % 1000 = 7; delete from @.t where id = 5 and ctid = (select min(ctid) from @.t where id = 5)"));
        assertThat(send("t", "went as deleted rows and the tails of files")).isLessThan(whole / 100);
        duet.assertSettled(schema);

        assertThat(Oracle.digest(Oracle.export(duet.sandbox.archive(), List.of(table("t")), "--at", then)
                        .get(table("t"))))
                .isEqualTo(first);
        duet.duet("archive", "restore", table("t"), "--to", "reserve", "--as", "copy_" + table("t"))
                .ok();
        assertThat(Oracle.contents(duet.sandbox.reserve(), "copy_" + schema).values())
                .containsExactlyElementsOf(
                        Oracle.contents(duet.sandbox.main(), schema).values());
        duet.onReserve("drop schema copy_" + schema + " cascade");
        duet.duet("archive", "verify").ok();
    }

    @Test
    void aChainIsRestoredUnderConstraintsThatItsDeletedRowsBreak() {
        duet.onMain(sql("create type @.state as enum ('bad', 'good')"));
        duet.duet("sync-schema").ok();
        create("t", "orientation = column");
        duet.onMain(sql("alter table @.t add s @.state default 'good'; insert into @.t values (0, null, 0, 'bad')"));
        send("t", "went as files");
        duet.onMain(sql("delete from @.t where id = 0"));
        send("t", "deleted rows");
        duet.onMain(sql("alter table @.t add check (s <> 'bad'), alter v set not null"));
        duet.replicate(table("t"));
        duet.duet("archive", "restore", table("t"), "--to", "reserve", "--as", table("copy"))
                .ok();
        Map<String, String> contents = Oracle.contents(duet.sandbox.reserve(), schema);
        assertThat(contents.get(table("copy")))
                .isEqualTo(contents.get(table("t")))
                .startsWith("200000|");
    }

    @Test
    void valuesThatChangeWhenPrintedAreNeverDeletedByTheirText() {
        create("t", "orientation = column");
        duet.onMain(sql("alter table @.t add x xml default E'\\n\\n<a/>'"));
        send("t", "went as files");
        duet.onMain(sql("delete from @.t where id = 1"));
        send("t", "went as files");
        assertThat(messages("t").lines()).hasSize(2);
    }

    @Test
    void leavesWhoseColumnsAreNumberedOtherwiseThanTheRootsAreLoadedAndTheirTailsStayTails() {
        String rows = "insert into @.t select g, %s g %% 1000 + %d, 'a', 1 from generate_series(1, %d) g;";
        duet.onMain(sql(
                "create table @.t (id int, gone bigint, n int, s text, z int) with (appendonly = true) distributed by (id)"
                        + " partition by range (n) (partition a start (0) end (500), partition b start (500) end (1000));"
                        + rows.formatted("g,", 0, 70_000)));
        send("t", "went as files");
        duet.onMain(sql("alter table @.t drop gone"));
        duet.replicate(table("t"));
        duet.onMain(sql("alter table @.t add partition c start (1000) end (2000) with (appendonly = true);"
                + rows.formatted("", 1000, 70_000)));
        send("t", "t_1_prt_c went as files");
        duet.onMain(sql(rows.formatted("", 0, 5)));
        send("t", "t_1_prt_a went as the tails");
        duet.assertSettled(schema);
        assertThat(messages("t")).doesNotContain("again");
    }

    @Test
    void aFileThatWasEmptiedAndRefilledToItsOldSizeIsNoTail() {
        create("t", "orientation = row");
        duet.onMain(sql("update @.t set v = upper(v)"));
        vacuum("t");
        send("t", "went as files");
        String files =
                sql("select segno, tupcount, eof from gp_toolkit.__gp_aoseg('@.t') where tupcount > 0 order by 1, 2");
        String before = duet.askMain(files);
        for (String change : List.of("lower(v)", "reverse(v)")) {
            duet.onMain(sql("update @.t set v = " + change));
            vacuum("t");
        }
        assertThat(duet.askMain(files)).isEqualTo(before);
        send("t", "went as files");
        duet.assertSettled(schema);
    }

    @Test
    void whatIsNotKnownToBeSafeGoesAsRowsAndTheHistorySaysWhy() {
        reconfigure(text -> text + sql("policies: [{tables: ['@.asked'], format: rows}]\n"));
        create("asked", "orientation = row");
        create("unchecked", "checksum = false");
        create("toasted", "orientation = row");
        create("large", "orientation = column");
        create("named", "orientation = column");
        String value = "(select string_agg(md5(g::text), '') from generate_series(1, 100000) g)";
        duet.onMain(
                sql(
                        "insert into @.toasted values (0, " + value + "); insert into @.large values (0, " + value
                                + ");"
                                + " alter table @.named add r regclass default 'pg_class'; create table @.tiny with (appendonly = true) as select 1 id"));
        send("asked", "rows, since its policy says so");
        send("unchecked", "rows, since its files have no checksums");
        send("toasted", "rows, since it keeps large values beside its files");
        send("named", "rows, since column \"r\" is of type regclass");
        send("tiny", "rows, since it is small");
        send("large", "went as files");
        assertThat(duet.duet("history", table("named")).ok()).contains("is of type regclass");

        reconfigure(text -> text.replace("archive: {", "archive: {format: rows, "));
        send("large", "rows, since archive archive takes only rows");
        duet.assertSettled(schema);
    }

    @Test
    void aStandbyWithoutRoomToJoinTheFilesGetsRows() {
        reconfigure(text -> text.replace("reserve/spool,", "reserve/spool, quota: 12MB,"));
        duet.onMain(
                sql(
                        "create table @.t with (appendonly = true, orientation = column) as select g id, repeat('x', 100) v from generate_series(1, 300000) g"));
        send("t", "rows, since site reserve could not load its files");
        duet.assertSettled(schema);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a header", "a block", "its end"})
    void damageOnThePrimaryReachesNeitherTheStandbyNorTheArchive(String where) throws IOException {
        create("t", "orientation = row");
        send("t", "went as files");
        Map<String, String> good = Oracle.contents(duet.sandbox.reserve(), schema);
        int versions = Oracle.manifests(duet.sandbox.archive()).size();
        Path file = Path.of(duet.askMain(
                        sql(
                                "select datadir || '/' || path from gp_segment_configuration,"
                                        + " (select pg_relation_filepath(oid) path from gp_dist_random('pg_class') where oid = '@.t'::regclass and gp_segment_id = 1) p where content = 1"))
                + ".1");
        byte[] whole = Files.readAllBytes(file);
        byte[] damaged = Arrays.copyOf(whole, whole.length - (where.equals("its end") ? 8 : 0));
        damaged[where.equals("a header") ? 1 : 5000] ^= where.equals("its end") ? 0 : 1;
        Files.write(file, damaged);

        assertThat(duet.duet("enqueue", table("t"), "--full", "--wait").status())
                .isNotZero();
        duet.awaitError(table("t"), file + " is damaged");
        assertThat(Oracle.contents(duet.sandbox.reserve(), schema)).isEqualTo(good);
        assertThat(Oracle.manifests(duet.sandbox.archive())).hasSize(versions);
        Files.write(file, whole);
        duet.enqueue(table("t"));
        duet.assertSettled(schema);
    }

    @Test
    void aChunkDamagedOnTheStandbyIsSentAgain() throws IOException {
        create("t", "orientation = column, compresstype = zstd");
        try (Wire.Pause load = duet.wiring.toReserve.pauseBefore("duet_files")) {
            duet.enqueue(table("t"));
            load.awaitReached();
            Path chunk = Leftovers.spooled(duet.sandbox.reserve()).stream()
                    .filter(file -> file.toString().endsWith(".ao"))
                    .findAny()
                    .orElseThrow();
            byte[] bytes = Files.readAllBytes(chunk);
            bytes[3] ^= 1;
            Files.write(chunk, bytes);
        }
        duet.assertSettled(schema);
        assertThat(messages("t")).contains("sent again").doesNotContain("dumped again");
    }

    @ParameterizedTest
    @ValueSource(strings = {"vacuum @.t", "truncate @.t", "drop table @.t"})
    void whatEmptiesFilesWaitsForTheDumpOrEndsIt(String statement) {
        create("t", "orientation = column");
        duet.onMain(sql("delete from @.t where id % 2 = 0"));
        Map<String, String> before = Oracle.contents(duet.sandbox.main(), schema);
        CompletableFuture<Void> etl;
        try (Wire.Pause listed = pauseWhenFilesAreListed()) {
            duet.enqueue(table("t"));
            listed.awaitReached();
            etl = CompletableFuture.runAsync(() -> duet.onMain(sql(statement)));
            duet.eventually(() -> assertThat(etl.isDone()
                            || !duet.askMain("select pid from pg_locks where not granted")
                                    .isEmpty())
                    .isTrue());
        }
        etl.join();
        duet.awaitDelivery();
        assertThat(Oracle.contents(duet.sandbox.reserve(), schema)).isEqualTo(before);
    }

    @Test
    void filesThatWereCopiedAfterTheLockWasLostAreNoVersion() {
        create("t", "orientation = column");
        try (Wire.Pause listed = pauseWhenFilesAreListed()) {
            duet.enqueue(table("t"));
            listed.awaitReached();
            duet.onMain(
                    sql(
                            "select pg_terminate_backend(pid) from pg_locks where relation = '@.t'::regclass and gp_segment_id = -1"));
            duet.onMain(sql("update @.t set v = upper(v)"));
        }
        duet.assertSettled(schema);
        assertThat(
                        duet.askState(
                                sql(
                                        "select count(*) from step where stage = 'BACKUP' and outcome = 'DONE' and '@.t' = any (tables)")))
                .isEqualTo("1");
    }

    @Test
    void anOlderSnapshotKeepsTheOldRowsAndALargeRowTableIsJoinedInPortions() {
        create("t", "orientation = row");
        send("t", "went as files");
        duet.onMain(
                sql("truncate @.t; insert into @.t select g, repeat('x', 2000), 0 from generate_series(1, 150000) g"));
        try (Db reader = duet.reserve()
                .run("begin isolation level repeatable read; select count(*) from gp_dist_random('gp_id')")) {
            try (Wire.Pause linked = duet.wiring.toReserve.pauseBefore(Wire.FILES_LINKED)) {
                duet.enqueue(table("t"));
                linked.awaitReached();
                assertThat(Leftovers.links(duet.sandbox.reserve())).hasSizeBetween(2, 4);
            }
            duet.awaitDelivery();
            assertThat(reader.one(sql("select count(*) from @.t"))).isEqualTo("200000");
        }
        assertThat(Iterables.getLast(Oracle.manifests(duet.sandbox.archive())).findValue("slices"))
                .hasSize(6);
        assertThat(Oracle.contents(duet.sandbox.reserve(), schema))
                .isEqualTo(Oracle.contents(duet.sandbox.main(), schema));
    }

    /** A new session sends each statement's text. */
    private Wire.Pause pauseWhenFilesAreListed() {
        reconfigure(text -> text);
        return duet.wiring.toMain.pauseAfter("pg_relation_filepath");
    }

    private void create(String name, String storage) {
        duet.onMain("create table " + table(name) + " (id int, v text, amount numeric) with (appendonly = true, "
                + storage + ") distributed by (id); insert into " + table(name) + " " + ROWS.formatted(1, 200_000));
    }

    /** A dump's snapshot would keep it from compacting. */
    private void vacuum(String name) {
        duet.eventually(() -> {
            duet.onMain("vacuum " + table(name));
            assertThat(duet.askMain("select sum(tupcount) from gp_toolkit.__gp_aoseg('" + table(name) + "')"))
                    .isEqualTo("200000");
        });
    }

    /** Returns the bytes of the new version's own chunks. */
    private long send(String name, String way) {
        duet.replicate(table(name));
        assertThat(Iterables.getLast(messages(name).lines().toList())).contains(way);
        JsonNode manifest = Iterables.getLast(Oracle.manifests(duet.sandbox.archive()));
        return manifest.findParents("sha256").stream()
                .filter(chunk -> chunk.get("folder").equals(manifest.get("folder")))
                .mapToLong(chunk -> chunk.get("bytes").asLong())
                .sum();
    }

    private String messages(String name) {
        return duet.askState("select message from step where message is not null and '" + table(name)
                + "' = any (tables) order by id");
    }

    private String rowsOnMain(String name) {
        try (Db db = duet.main()) {
            return db.copyOut(table(name));
        }
    }
}
