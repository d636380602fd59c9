package duet.transport.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import duet.model.DuetException;
import duet.model.Problem;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PeerTest {
    private record Ping() implements Call.Order {}

    @ParameterizedTest
    @CsvSource({"true, CRASHED", "false, UNAVAILABLE"})
    void aPeerThatRanOutOfMemoryIsToldFromALostLink(boolean ranOut, Problem expected) {
        try (Peer peer = Peer.open(
                "host h",
                InputStream.nullInputStream(),
                OutputStream.nullOutputStream(),
                new Handlers(),
                Duration.ofMinutes(1),
                () -> ranOut)) {
            assertThat(peer.start(new Ping())
                            .handle((done, thrown) -> DuetException.from(thrown).problem())
                            .join())
                    .isEqualTo(expected);
        }
    }
}
