package duet.transport.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Enums;
import com.google.common.base.Utf8;
import duet.model.Problem;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/**
 * One message on the wire.
 *
 * @param id pairs a reply or a failure with its call
 * @param name the call's name, or a failure's {@link Problem}
 */
record Frame(Kind kind, long id, String name, String body) {
    static final int MOST_BYTES = 48 << 20;
    static final Frame HEARTBEAT = new Frame(Kind.HEARTBEAT, 0, "", "");

    enum Kind {
        CALL,
        REPLY,
        FAILURE,
        HEARTBEAT
    }

    Frame {
        checkSize(Utf8.encodedLength(body));
    }

    static Frame read(DataInputStream in) throws IOException {
        Kind kind = Enums.getIfPresent(Kind.class, in.readUTF()).orNull();
        if (kind == null) {
            throw Problem.DAMAGED.error("not a frame of the agent protocol");
        }
        long id = in.readLong();
        String name = in.readUTF();
        int length = in.readInt();
        checkSize(length);
        byte[] body = new byte[length];
        in.readFully(body);
        return new Frame(kind, id, name, new String(body, UTF_8));
    }

    void write(DataOutputStream out) throws IOException {
        byte[] bytes = body.getBytes(UTF_8);
        out.writeUTF(kind.name());
        out.writeLong(id);
        out.writeUTF(name);
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    private static void checkSize(int bytes) {
        if (bytes < 0 || bytes > MOST_BYTES) {
            throw Problem.REFUSED.error("a message to or from an agent may take at most " + (MOST_BYTES >> 20) + " MB");
        }
    }
}
