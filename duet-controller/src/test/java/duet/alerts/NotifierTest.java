package duet.alerts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duet.model.Problem;
import duet.state.Alert;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NotifierTest {
    private static final Alert DOWN = new Alert(Alert.Kind.DOWN, "reserve", "no answer");
    private static final Alert PROMOTED = new Alert(Alert.Kind.PROMOTION, "reserve", "it became the primary");

    private final List<Message> sent = new ArrayList<>();
    private boolean reachable = true;
    private final Notifier notifier =
            new Notifier(this::send, Duration.ofSeconds(30), Duration.ofSeconds(300), Set.of());

    @Test
    void troubleThatPassesBeforeItSettlesIsNotTold() {
        at(0, DOWN);
        at(29);
        at(40, DOWN);
        at(69, DOWN);
        assertThat(sent).isEmpty();
    }

    @Test
    void troubleIsToldOnceAndItsEndWaitsForTheSpacing() {
        at(0, DOWN);
        at(30, DOWN);
        at(60, DOWN);
        at(70);
        at(329);
        assertThat(sent).extracting(Message::title).containsExactly("Duet: down: reserve");
        at(330);
        at(1000);
        assertThat(sent).extracting(Message::title).containsExactly("Duet: down: reserve", "Duet: recovered: reserve");
    }

    @Test
    void aPromotionIsToldAtOnceAndHasNoRecovery() {
        at(0, PROMOTED);
        at(1000);
        at(2000);
        assertThat(sent).extracting(Message::title).containsExactly("Duet: promoted: reserve");
    }

    @Test
    void aMessageThatCouldNotBeSentIsSentLater() {
        reachable = false;
        assertThatThrownBy(() -> at(0, PROMOTED)).hasMessage("away");
        reachable = true;
        at(5, PROMOTED);
        assertThat(sent).hasSize(1);
    }

    @Test
    void thousandsOfTablesAreOneShortMessageWhoseTitleNoNameCanBreak() {
        Alert[] failed = IntStream.range(0, 6500)
                .mapToObj(n -> new Alert(Alert.Kind.FAILED, "s.\"t\r\nBcc: " + n + "\"", "no room"))
                .toArray(Alert[]::new);
        at(0, failed);
        at(30, failed);
        assertThat(sent).singleElement().satisfies(message -> {
            assertThat(message.title()).hasLineCount(1).hasSizeLessThan(200);
            assertThat(message.text())
                    .contains("FAILED (6,500)", "and 6,480 more")
                    .hasSizeLessThan(2000);
        });
    }

    private void at(int second, Alert... alerts) {
        notifier.update(Instant.ofEpochSecond(second), List.of(alerts));
    }

    private void send(Message message) {
        if (!reachable) {
            throw Problem.UNAVAILABLE.error("away");
        }
        sent.add(message);
    }
}
