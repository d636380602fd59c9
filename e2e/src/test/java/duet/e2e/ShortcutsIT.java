package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The sizes at which rows take a quicker way: small tables go through files, and a large one's stages overlap. */
@Tag("long")
class ShortcutsIT extends OnBothEngines {
    @Test
    void smallTablesArriveWholeUnderTheDefaultThreshold() {

        duet.onMain(sql("""
                create table @.odd as select n, E'tab\\t\\\\.\\nline' || n as t from generate_series(1, 500) n;
                create table @.empty (n int);
                create table @.copies (n int) [[distributed replicated]];
                insert into @.copies values (1), (null)"""));
        duet.replicate(table("odd"), table("empty"), table("copies"));
        duet.onMain(sql("update @.odd set t = null where n % 2 = 0"));
        duet.replicate(table("odd"));
        duet.assertSettled(schema);
    }

    @Test
    void aSmallTableThatPrintsLargeStaysWithinTheQuota() {
        reconfigure(text -> text.replace("spool: {", "spool: {quota: 30MB, "));
        duet.onMain(sql("""
                create table @.packed as select n, repeat('x', 1500000) t from generate_series(1, 25) n;
                create table @.huge as select n, 1e131000 + n - n as x from generate_series(1, 300) n;
                create table @.plain as select n, 1.5 * n as x from generate_series(1, 300) n"""));
        for (String name : List.of("packed", "huge", "plain")) {
            try (Wire.Pause dump = duet.wiring.toMain.pauseBefore("copy \"" + schema + "\".\"" + name, "commit")) {
                duet.enqueue(table(name));
                dump.awaitReached();
                assertThat(Leftovers.spooled(duet.sandbox.main()).stream()
                                .filter(path -> path.getParent().endsWith("pipes"))
                                .mapToLong(path -> path.toFile().length())
                                .sum())
                        .as("the bytes of %s in plain files", name)
                        .isBetween(name.equals("plain") ? 1L : 0L, 30L << 20);
            }
            duet.awaitDelivery();
        }
        duet.assertSettled(schema);
    }

    @Test
    void aLargeTableIsLoadedWhileItsDumpIsOpenAndCommitsOnlyAfterIt() {
        createLargeTable();
        duet.onMain(sql("delete from @.big where n % 10 = 0"));
        try (Wire.Pause dump = duet.wiring.toMain.pauseBefore(" to program ", "commit");
                Wire.Pause load = duet.wiring.toReserve.pauseBefore(" from program ")) {
            duet.enqueue(table("big"));
            dump.awaitReached();
            load.awaitReached();
        }
        duet.assertSettled(schema);
        assertThat(duet.log()).doesNotContain(table("big") + ": no overlap");
    }

    @Test
    void aLoadThatGotAheadOfAStalledDumpOrLinkIsRolledBack() {
        createLargeTable();
        duet.onMain(sql("delete from @.big where n % 10 = 0"));
        try (Wire.Pause dump = duet.wiring.toMain.pauseBefore(" to program ", "commit")) {
            duet.enqueue(table("big"));
            dump.awaitReached();
            awaitRollbacks(1, "300000");
        }
        duet.awaitDelivery();

        duet.onMain(sql("delete from @.big where n % 10 = 1"));
        // On a busy machine too, the load must begin before the last chunk is through.
        duet.wiring.link.slowTo(700_000);
        try (Wire.Pause load = duet.wiring.toReserve.pauseBefore(" from program ")) {
            duet.enqueue(table("big"));
            load.awaitReached();
            duet.wiring.link.silence();
        }
        awaitRollbacks(2, "270000");
        duet.wiring.mend();
        duet.assertSettled(schema);
    }

    @Test
    void aCapOnBandwidthSlowsATransferWithoutBreakingIt() {
        reconfigure(text -> text.replace("  reserve:\n", "  reserve:\n    bandwidth: 100kB/s\n"));
        duet.onMain(sql("create table @.t as select md5(n::text) from generate_series(1, 40000) n"));
        assertThat(duet.duet("enqueue", table("t"), "--wait", "--timeout", "4s").status())
                .isEqualTo(4);
        duet.assertSettled(schema);
        assertThat(duet.askState(sql("select message from step where message is not null and '@.t' = any (tables)")))
                .isEmpty();
    }

    private void createLargeTable() {
        duet.onMain(
                sql("create table @.big as select n, repeat(md5(n::text), 12) t from generate_series(1, 300000) n"));
        duet.replicate(table("big"));
    }

    /** The count would wait for ever if the load still had its lock. */
    private void awaitRollbacks(int count, String rows) {
        duet.eventually(() -> assertThat(duet.log().lines())
                .filteredOn(line -> line.contains(table("big") + ": no overlap"))
                .hasSize(count));
        try (Db reader = duet.reserve().run("set lock_timeout = '20s'")) {
            assertThat(reader.one(sql("select count(*) from @.big")))
                    .as(duet::log)
                    .isEqualTo(rows);
        }
    }
}
