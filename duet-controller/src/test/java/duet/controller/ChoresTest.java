package duet.controller;

import static duet.controller.StateRig.await;
import static duet.controller.StateRig.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duet.alerts.Conditions;
import duet.config.Config;
import duet.model.Json;
import duet.model.Problem;
import duet.model.TableName;
import duet.schedule.Lane;
import duet.schedule.Planner;
import duet.state.Alert;
import duet.state.AlertRecords;
import duet.state.DistantPast;
import duet.state.History;
import duet.state.Notices;
import duet.state.Reports;
import duet.state.SiteRoles;
import duet.state.StateDatabase;
import duet.state.Status;
import duet.state.Status.Destination.Kind;
import duet.state.Subject;
import duet.state.Tasks;
import duet.state.Topic;
import duet.warehouse.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChoresTest {
    private static final TableName SALES = new TableName("s", "sales");

    @TempDir
    Path dir;

    @Test
    void onlyEventsAreForgottenAndAFormerPrimaryStaysOne() throws IOException {
        try (StateRig rig = new StateRig()) {
            Notices notices = new Notices(rig.state);
            new SiteRoles(rig.state).record("reserve", 2, List.of("main"));
            notices.post(Topic.FORMER_PRIMARY.about("main"), "not fenced");
            notices.post(Topic.DROPS.about("third"), "held");
            notices.postMissingLink("third", SALES, "lacks a key");
            notices.postOfLoad("third", "a view was made again");
            rig.clock.advance(Duration.ofDays(36));
            new DistantPast(rig.state).forget();

            Status status = status(rig);
            assertThat(status.notices())
                    .extracting(Status.Notice::message)
                    .containsOnly("not fenced", "held", "lacks a key");
            assertThat(status.controller().running())
                    .as("the heartbeat, by the database's clock")
                    .isTrue();
            assertThat(Json.write(status))
                    .contains("\"subject\":\"former primary main\"", "\"name\":\"main\",\"kind\":\"former primary\"");

            new SiteRoles(rig.state).record("reserve", 2, List.of());
            assertThat(status(rig).destinations().get(0).kind()).isEqualTo(Kind.STANDBY);
        }
    }

    @Test
    void noticesAndAlertsThatWereOnlyTextGetTheirKinds() throws IOException {
        try (StateRig rig = new StateRig("""
                update controller set primary_site = 'reserve', epoch = 2;
                insert into alert values ('mail', 'DEADLINE', '2027-01-02 07:00 UTC on third');
                insert into notice values ('former primary main', 'not fenced'), ('deadline 2027-01-03 07:00 UTC on third', 'late'),
                    ('load 0123abcd on third', 's.sales: its key is left out for now: no target')""")) {
            new Notices(rig.state).withdrawMissingLinks("third", List.of(SALES));
            Status status = status(rig);
            assertThat(status.destinations().get(0).kind()).isEqualTo(Kind.FORMER_PRIMARY);
            assertThat(status.notices())
                    .extracting(Status.Notice::subject)
                    .containsOnly(
                            Topic.FORMER_PRIMARY.about("main"),
                            Subject.ofDeadline(LocalDate.of(2027, 1, 3), "07:00 UTC", "third"));

            AlertRecords records = new AlertRecords(rig.state);
            records.remember("mail", records.toldTo("mail"));
            List<Alert> alerts = Conditions.of(status, List.of(), records.toldTo("mail"), rig.clock.instant());
            assertThat(alerts).extracting(Alert::detail).containsOnly("not fenced", "late", "it was missed again");
            assertThat(Json.write(alerts) + Json.write(records.toldTo("mail"))).doesNotContain("series");
            records.remember("mail", Set.of());
            assertThat(records.toldTo("mail")).isEmpty();
        }
    }

    @Test
    void aNoticeGoesWhenNothingChecksItAnyMore() throws IOException {
        try (StateRig rig = new StateRig();
                Chores chores = new Chores(new Notices(rig.state))) {
            Notices notices = new Notices(rig.state);
            Stream.of(Topic.SPOOL, Topic.DROPS)
                    .forEach(topic ->
                            Stream.of("reserve", "gone").forEach(site -> notices.post(topic.about(site), "trouble")));
            notices.post(Topic.GRAPHITE.subject(), "trouble");
            chores.every(Duration.ofDays(1), Topic.SPOOL.about("reserve"), () -> {
                throw Problem.UNAVAILABLE.error("trouble");
            });
            chores.withdrawNoticesOfOthers(Topic.Life.TERMS_CHORE);
            notices.keepFindingsAbout(List.of("reserve"));
            assertThat(status(rig).notices())
                    .extracting(notice -> notice.subject().text())
                    .containsOnly("spool of reserve", "drops on reserve", "graphite");
        }
    }

    @Test
    void aChoreThatOutlastsItsTermChangesNothingAndStartsNoOther() {
        try (StateRig rig = new StateRig()) {
            StateDatabase term = rig.state.lend();
            Chores chores = new Chores(new Notices(term));
            chores.close();
            term.close();
            rig.enqueue(SALES);
            assertThat(rig.claim(Lane.BACKUP, 1)).hasSize(1);

            assertThatThrownBy(() -> new Tasks(term, new Planner(1)).releaseAllBut(List.of()))
                    .hasMessage("the term has ended");
            assertThat(rig.claim(Lane.BACKUP, 1))
                    .as("the next term's job, a second time")
                    .isEmpty();

            AtomicBoolean ran = new AtomicBoolean();
            chores.every(Duration.ZERO, Topic.SITE.about("late"), () -> ran.set(true));
            await(() -> Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().equals("site late")));
            assertThat(ran).isFalse();
        }
    }

    @Test
    void aSlowDeleteOfHistoryHoldsUpNeitherTheHeartbeatNorAChange() {
        try (StateRig rig = new StateRig();
                Session blocker = StateRig.DATABASE.connect("test")) {
            sql("insert into step (stage, destination, tables, outcome, bytes, ready_at, started_at)"
                    + " select 'BACKUP', '', '{s.sales}', 'DONE', 0, now(), now() from generate_series(1, 10001)");
            blocker.begin();
            blocker.execute("lock duet_state.step in share mode");
            CompletableFuture<Void> forgetting = CompletableFuture.runAsync(new DistantPast(rig.state)::forget);
            await(() -> blocker.one("select count(*) from pg_locks where not granted", row -> row.getInt(1)) > 0);

            rig.leadership.heartbeat();
            rig.enqueue(SALES);
            blocker.rollback();
            forgetting.join();
            assertThat(new History(rig.state).steps(Optional.empty(), 1)).isEmpty();
        }
    }

    private Status status(StateRig rig) throws IOException {
        for (String file : List.of("state.password", "warehouse.password", "id_ed25519", "known_hosts")) {
            Files.writeString(dir.resolve(file), "unused");
        }
        String example = Files.readString(Path.of("../duet.example.yaml")).replace("/etc/duet/", "");
        return new Reports(rig.state).status(Config.load(Files.writeString(dir.resolve("duet.yaml"), example)));
    }
}
