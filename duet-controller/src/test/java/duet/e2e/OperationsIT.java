package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.GreenMailUtil;
import com.icegreen.greenmail.util.ServerSetup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What operators do from day to day. */
class OperationsIT extends OnBothEngines {
    @Test
    void theCheckPassesOnSoundSitesAndLeavesNothingBehind() {
        Cli.Result check = duet.duet("check");
        assertThat(check.ok() + check.err()).contains("every server process reaches its host's agent");
        duet.eventually(() -> assertThat(Leftovers.in(duet.sandbox)).isEmpty());
    }

    @Test
    void aPausedDestinationGetsNothingUntilItIsResumed() {
        duet.onMain(sql("create table @.t as select generate_series(1, 100) n"));
        duet.duet("pause", "--destination", "reserve", "--stage", "restore").ok();
        try {
            assertThat(duet.duet("enqueue", table("t"), "--wait", "--timeout", "3s")
                            .status())
                    .isEqualTo(4);
            assertThat(duet.askReserve("select count(*) from pg_tables where schemaname = '" + schema + "'"))
                    .isEqualTo("0");
        } finally {
            duet.duet("resume").ok();
        }
        duet.assertSettled(schema);
    }

    @Test
    void aListOfTablesMayBeSavedOnWindows(@TempDir Path folder) throws Exception {
        duet.onMain(sql("create table @.a as select 1 n; create table @.b as select 2 n"));
        Path list = Files.writeString(folder.resolve("tables.txt"), "\uFEFF" + sql("@.a\r\n\r\n@.B\r\n"));
        duet.duet("enqueue", "--file", list.toString(), "--wait").ok();
        duet.assertSettled(schema);
    }

    @Test
    void aWatchedTableIsCopiedWithoutARequest() {
        duet.onMain(sql("create table @.t as select generate_series(1, 100) n"));
        duet.replicate(table("t"));
        reconfigure(text -> text + sql("policies: [{tables: ['@.t'], watch: 1s}]\n"));
        duet.onMain(sql("insert into @.t values (101)"));
        duet.eventually(() ->
                assertThat(duet.askReserve(sql("select count(*) from @.t"))).isEqualTo("101"));
        duet.assertSettled(schema);
    }

    @Test
    void aShrunkenTableIsHeldAndMailedUntilItIsReleased() {
        GreenMail smtp = new GreenMail(new ServerSetup(0, "127.0.0.1", "smtp").dynamicPort());
        smtp.start();
        try {
            reconfigure(text -> text + sql("""
                    policies: [{tables: ['@.t'], max_shrink: 50%%}]
                    alerts:
                      settle: 0s
                      spacing: 0s
                      mail: {host: 127.0.0.1, port: %d, security: none, from: duet@example.com, to: [oncall@example.com]}
                    """.formatted(smtp.getSmtp().getPort())));
            duet.onMain(sql("create table @.t as select generate_series(1, 100) n"));
            duet.replicate(table("t"));
            duet.onMain(sql("delete from @.t where n > 10"));
            duet.enqueue(table("t"));
            duet.awaitError(table("t"), "shrank by more than 50%");
            assertThat(duet.askReserve(sql("select count(*) from @.t"))).isEqualTo("100");
            duet.eventually(
                    () -> assertThat(Arrays.stream(smtp.getReceivedMessages()).map(GreenMailUtil::getWholeMessage))
                            .anyMatch(mail -> mail.contains(table("t"))));
            duet.duet("release", table("t"), "--yes").ok();
            duet.assertSettled(schema);
        } finally {
            smtp.stop();
        }
    }
}
