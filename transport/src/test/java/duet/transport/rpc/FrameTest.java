package duet.transport.rpc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duet.model.DuetException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FrameTest {
    @Test
    void framesReadBackAndACutOrMangledStreamIsRefused() throws IOException {
        Random random = new Random(4);
        for (int i = 0; i < 2000; i++) {
            Frame frame =
                    new Frame(Frame.Kind.values()[random.nextInt(4)], random.nextLong(), text(random), text(random));
            ByteArrayOutputStream wire = new ByteArrayOutputStream();
            frame.write(new DataOutputStream(wire));
            byte[] bytes = wire.toByteArray();
            assertThat(read(bytes)).isEqualTo(frame);
            assertThatThrownBy(() -> read(Arrays.copyOf(bytes, random.nextInt(bytes.length))))
                    .isInstanceOf(EOFException.class);
            bytes[random.nextInt(5)] ^= (byte) (1 + random.nextInt(255));
            assertThatThrownBy(() -> read(bytes)).isInstanceOfAny(IOException.class, DuetException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, Frame.MOST_BYTES + 1, Integer.MAX_VALUE})
    void aLengthPastTheLimitIsRefusedBeforeAnythingIsAllocated(int length) throws IOException {
        ByteArrayOutputStream wire = new ByteArrayOutputStream();
        Frame.HEARTBEAT.write(new DataOutputStream(wire));
        byte[] bytes = wire.toByteArray();
        ByteBuffer.wrap(bytes).putInt(bytes.length - 4, length);
        assertThatThrownBy(() -> read(bytes)).hasMessageContaining("at most 48 MB");
    }

    private static Frame read(byte[] bytes) throws IOException {
        return Frame.read(new DataInputStream(new ByteArrayInputStream(bytes)));
    }

    private static String text(Random random) {
        return random.ints(random.nextInt(40), 0, 0x2000)
                .mapToObj(Character::toString)
                .collect(joining());
    }
}
