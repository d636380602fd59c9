package duet.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the person on call is told, by mail and by webhook. */
class AlertsIT extends OnBothEngines {
    private Inbox inbox;

    @BeforeEach
    void listen(@TempDir Path dir) throws IOException {
        inbox = new Inbox(dir);
        // Other tests leave news behind.
        duet.askState("delete from notice returning subject");
    }

    @AfterEach
    void stopListening() {
        if (inbox != null) {
            inbox.close();
        }
    }

    @Test
    void oneOutageIsOneMessageThatNoRestartRepeatsAndOneRecoveryFollows() {
        reconfigure(text -> text + inbox.config() + "lag_target: 1s\n");
        duet.onMain(IntStream.range(0, 30)
                .mapToObj(n -> sql("create table @.t" + n + " (n int)"))
                .collect(joining(";")));
        duet.wiring.toReserve.cut();
        awaitMail("Duet: down: reserve");
        duet.duet("enqueue", "--schema", schema).ok();
        duet.eventually(() -> assertThat(duet.askState("select count(*) from alert where subject = 'reserve'"))
                .isEqualTo("2"));
        // A dump that the stop cut short would be an outage of its own.
        duet.eventually(() -> assertThat(duet.askState("select count(*) from task where destination <> 'reserve'"))
                .isEqualTo("0"));
        duet.stopControllers();
        duet.startController();
        duet.eventually(() -> assertThat(duet.askState("select min(now() - due_at) > '5 s' from need"))
                .isEqualTo("t"));
        // On a busy machine the archive, too, can miss so short a lag target.
        assertThat(inbox.mails()).filteredOn(mail -> mail.contains("reserve")).hasSize(1);
        assertThat(inbox.posts())
                .filteredOn(post -> post.toString().contains("reserve"))
                .singleElement()
                .satisfies(
                        post -> assertThat(post.at("/raised/0/kind").asText()).isEqualTo("down"));

        duet.wiring.mend();
        awaitMail("RECOVERED FROM: DOWN (1)", "reserve");
        duet.assertSettled(schema);
        awaitAllClear();
        assertThat(duet.log()).doesNotContain("t0ken");
    }

    @Test
    void aFailedTableAndAMissedDeadlineAreToldUntilTheTablesArriveAndAreInTheSummary() {
        duet.onMain(sql("create table @.due as select 1 n"));
        String aMinuteAgo = LocalTime.now(ZoneId.of("Asia/Tokyo"))
                .minusMinutes(1)
                .truncatedTo(ChronoUnit.MINUTES)
                .toString();
        reconfigure(text -> text.replace("poll: 30ms", "poll: 30ms, coverage: 300ms")
                + inbox.config()
                + sql("policies: [{tables: ['@.due'], deadline: {at: '" + aMinuteAgo + "', zone: Asia/Tokyo}}]\n"));
        duet.enqueue(table("absent"));
        awaitMail("DEADLINE MISSED (1)", "still lacks " + table("due"));
        awaitMail("FAILED (1)", table("absent"), "no such table");

        duet.askState(
                "update schedule set ran_at = now() - interval '2 days' where chore like 'summary%' returning chore");
        awaitMail("daily summary", "reserve lacks 1 request", table("absent"));

        duet.onMain(sql("create table @.absent as select 1 n"));
        duet.replicate(table("absent"), table("due"));
        awaitMail("RECOVERED FROM: FAILED");
        awaitMail("RECOVERED FROM: DEADLINE MISSED");
        awaitAllClear();
        duet.assertSettled(schema);
    }

    @Test
    void aVersionThatShrankFromOneStillOnItsWayIsHeldUntilItIsReleased() {
        reconfigure(text -> text + inbox.config() + sql("policies: [{tables: ['@.t'], max_shrink: 50%}]\n"));
        duet.duet("pause", "--stage", "restore").ok();
        duet.onMain(sql("create table @.t as select generate_series(1, 100) n; select duet.enqueue('@.t')"));
        duet.eventually(
                () -> assertThat(duet.askState("select stage from task")).isEqualTo("RESTORE"));
        duet.onMain(sql("delete from @.t where n > 10; select duet.enqueue('@.t')"));
        awaitMail("held: " + table("t"), "shrank by more than 50%");
        duet.duet("resume").ok();
        duet.eventually(
                () -> assertThat(duet.askReserve(sql("select row_count from duet.freshness where table_name = '@.t'")))
                        .isEqualTo("100"));

        Cli.Result release = duet.duet("release", table("t"), "--yes");
        assertThat(release.ok() + release.err()).contains("has 10 rows");
        duet.assertSettled(schema);
        awaitAllClear();
    }

    private void awaitMail(String... texts) {
        duet.eventually(() ->
                assertThat(inbox.mails()).anySatisfy(mail -> assertThat(mail).contains(texts)));
    }

    private void awaitAllClear() {
        duet.eventually(() -> assertThat(duet.askState("select * from alert")).isEmpty());
    }
}
