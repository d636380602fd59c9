package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("long")
class SoakIT {
    @ParameterizedTest
    @EnumSource(Engine.class)
    void thePromisesHoldThroughAShortSoak(Engine engine) {
        try (Installation duet = new Installation(SandboxOptions.of(engine), true)) {
            Map<String, Integer> counts = new Soak(duet, 1).run(Duration.ofSeconds(15));
            assertThat(counts.get("versions loaded")).isGreaterThan(SoakEtl.TABLES.size());
            assertThat(counts.get("reads")).isPositive();
        }
    }
}
