package duet.alerts;

import static org.assertj.core.api.Assertions.assertThat;

import duet.state.Alert;
import duet.state.Status;
import duet.state.Subject;
import duet.state.Topic;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConditionsTest {
    private static final Subject DEADLINE = Subject.ofDeadline(LocalDate.of(2027, 1, 3), "07:00 UTC", "reserve");
    private static final Alert TRANSFER_FAILS = new Alert(Alert.Kind.DOWN, "reserve", "no answer");

    @Test
    void aSiteThatIsAwayIsTheOnlyAlert() {
        assertThat(alerts(
                        Set.of(),
                        List.of(TRANSFER_FAILS),
                        Topic.SITE.about("main"),
                        Topic.QUEUE.subject(),
                        Topic.DISPATCHER.subject()))
                .containsOnly("DOWN main");
        assertThat(alerts(Set.of(), List.of(TRANSFER_FAILS), Topic.SITE.about("reserve"), DEADLINE))
                .containsOnly("DOWN reserve");
    }

    @Test
    void aLostMirrorHidesNothing() {
        assertThat(alerts(Set.of(), List.of(), Topic.SEGMENTS.about("main"), Topic.DISPATCHER.subject()))
                .containsOnly("DOWN main", "STUCK dispatcher", "LAG reserve");
    }

    @Test
    void whatWasToldBeforeAnOutageDoesNotRecoverBecauseOfIt() {
        assertThat(alerts(Set.of(new Alert.Key(Alert.Kind.LAG, "reserve")), List.of(), Topic.SITE.about("reserve")))
                .containsOnly("DOWN reserve", "LAG reserve");
    }

    @Test
    void aDeadlineThatIsMissedAgainIsNewsAndNoRecovery() {
        Set<Alert.Key> told =
                Set.of(new Alert.Key(Alert.Kind.DEADLINE, "2027-01-02 07:00 UTC on reserve", "07:00 UTC on reserve"));
        assertThat(alerts(told, List.of(), DEADLINE))
                .contains("DEADLINE 2027-01-02 07:00 UTC on reserve", "DEADLINE 2027-01-03 07:00 UTC on reserve");
    }

    @Test
    void aPromotionAndARefusalAreNewsForADayAndASpoolFillsAtFourFifths() {
        Status status = new Status(
                new Status.Leader(true, "host", 1, null, null, "reserve", 2, Instant.EPOCH),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of(new Status.Spool("main", "sdw1", 79, 21), new Status.Spool("reserve", "sdw9", 80, 20)),
                List.of(),
                List.of(new Status.Notice(Topic.REQUEST.about("1"), "it names too many tables", Instant.EPOCH)),
                0,
                0L,
                0,
                new Status.Assurance(null, null, 0, null, null, List.of()),
                List.of(),
                List.of());
        assertThat(Conditions.of(status, List.of(), Set.of(), Instant.ofEpochSecond(60)))
                .extracting(Alert::key)
                .containsExactly(
                        new Alert.Key(Alert.Kind.PROMOTION, "reserve (epoch 2)"),
                        new Alert.Key(Alert.Kind.REFUSED, "request 1"),
                        new Alert.Key(Alert.Kind.SPOOL, "reserve"));
        assertThat(Conditions.of(status, List.of(), Set.of(), Instant.ofEpochSecond(90_000)))
                .extracting(Alert::kind)
                .containsExactly(Alert.Kind.SPOOL);
    }

    /** The standby is always over its lag target. */
    private static List<String> alerts(Set<Alert.Key> told, List<Alert> ofTasks, Subject... notices) {
        Status status = new Status(
                new Status.Leader(true, "host", 1, null, null, "main", 1, null),
                List.of(new Status.Destination(
                        "reserve", Status.Destination.Kind.STANDBY, 1, 0, 1, 4000, null, null, null, List.of())),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                Stream.of(notices)
                        .map(subject -> new Status.Notice(subject, "trouble", Instant.EPOCH))
                        .toList(),
                0,
                0L,
                0,
                new Status.Assurance(null, null, 0, null, null, List.of()),
                List.of(),
                List.of());
        return Conditions.of(status, ofTasks, told, Instant.EPOCH).stream()
                .map(alert -> alert.kind() + " " + alert.subject())
                .toList();
    }
}
