package duet.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProgramsTest {
    private static final Duration AMPLE = Duration.ofMinutes(1);

    @Test
    void moreThanAPipeHoldsGoesInAndComesOutWhole() {
        String input = "é".repeat(500_000);
        Programs.Ended ended = Programs.run(shell("cat; echo no >&2; exit 3"), input, AMPLE);
        assertThat(ended.output().toString(UTF_8)).isEqualTo(input);
        assertThat(ended.errors()).isEqualTo("no");
        assertThat(ended.status()).hasValue(3);
    }

    @Test
    void oneThatOutlastsItsLimitIsKilled() {
        assertThat(Programs.relay(shell("trap '' TERM; sleep 600"), Duration.ofMillis(100)))
                .isEmpty();
    }

    @Test
    void aMissingProgramIsNamed() {
        assertThatThrownBy(() -> Programs.outputOf("/no/such", List.of(), Map.of()))
                .hasMessageContaining("cannot run /no/such");
    }

    private static ProcessBuilder shell(String script) {
        return new ProcessBuilder("sh", "-c", script);
    }
}
