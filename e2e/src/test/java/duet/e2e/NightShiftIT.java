package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The small things that matter to somebody who has just been woken. */
class NightShiftIT extends OnBothEngines {
    @Test
    void onePartitionComesBackAsOfALocalTime() {
        BenchSite.createLeaves(duet, table("t"), 3, 0);
        duet.replicate(table("t"));
        String at = LocalDateTime.now(ZoneId.systemDefault()).toString().replace('T', ' ');
        duet.onMain(sql("update @.t set filler = 'later'"));
        duet.replicate(table("t"));
        String leaf = table(engine == Engine.GREENPLUM ? "t_1_prt_2" : "t_1");

        Cli.Result copy =
                duet.duet("archive", "restore", leaf, "--at", at, "--to", "main", "--as", table("copy"), "--yes");
        copy.ok();
        assertThat(copy.err()).contains("As of ");
        assertThat(duet.askMain(sql("select k, filler from @.copy"))).isEqualTo("1|null");
        duet.duet("archive", "restore", leaf, "--at", at, "--to", "main", "--yes")
                .ok();
        assertThat(duet.askMain(sql("select filler from @.t order by k"))).isEqualTo("later\nnull\nlater");
        duet.assertSettled(schema);
    }

    @Test
    void commandsSayWhatTheyDidAndTakeFilesAsPeopleWriteThem(@TempDir Path dir) throws IOException {
        duet.onMain(sql("create table @.a (id int); create table @.\"b#c\" (id int)"));
        Path list = Files.writeString(dir.resolve("list"), sql("@.a  # the first\r\n@.\"b#c\" -- the second\r\n"));
        duet.duet("pause", "--stage", "restore").ok();
        assertThat(duet.duet("enqueue", "--file", list.toString()).ok().lines()).hasSize(2);
        duet.eventually(() -> assertThat(duet.duet("status", table("a")).ok()).contains("is paused"));
        assertThat(duet.duet("status", "--json").json().findValues("eta_seconds"))
                .allMatch(eta -> eta.isNull() || eta.asDouble() == 0);
        assertThat(duet.duet("resume").ok()).contains("Resumed: restore");
        duet.awaitDelivery();
        assertThat(totalOf(duet.duet("history", table("a"), "--limit", "1")))
                .isEqualTo(totalOf(duet.duet("history", table("a"))));

        Path latin = Files.writeString(
                dir.resolve("duet.yaml"),
                "# f\u00fcr\n" + Files.readString(duet.sandbox.configFile()),
                StandardCharsets.ISO_8859_1);
        assertThat(duet.duet("status", "--config", latin.toString()).err())
                .contains("not text in UTF-8")
                .doesNotContain("java.", "Exception");
    }

    private static List<String> totalOf(Cli.Result history) {
        List<String> lines = history.ok()
                .lines()
                .dropWhile(line -> !line.contains("TOTAL"))
                .takeWhile(line -> !line.isEmpty())
                .toList();
        assertThat(lines).isNotEmpty();
        return lines;
    }
}
