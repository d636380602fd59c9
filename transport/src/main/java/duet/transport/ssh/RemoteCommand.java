package duet.transport.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteStreams;
import com.jcraft.jsch.ChannelExec;
import com.jcraft.jsch.JSchException;
import duet.model.Threads;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;

/** A command that runs on another host. */
public final class RemoteCommand implements AutoCloseable {
    private static final int KEPT_ERROR_BYTES = 2000;

    private final ChannelExec channel;
    private final InputStream output;
    private final OutputStream input;
    private final ByteArrayOutputStream errors = new ByteArrayOutputStream() {
        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
            super.write(bytes, offset, Math.min(length, KEPT_ERROR_BYTES - count));
        }
    };

    RemoteCommand(ChannelExec channel, String command) throws IOException, JSchException {
        this.channel = channel;
        channel.setCommand(command.getBytes(UTF_8));
        channel.setErrStream(errors);
        output = channel.getInputStream();
        input = channel.getOutputStream();
        channel.connect(SshConnection.LOGIN_MILLIS);
    }

    public OutputStream input() {
        return input;
    }

    public InputStream output() {
        return output;
    }

    /** The start of what it wrote to its standard error. */
    public String errors() {
        return errors.toString(UTF_8).strip();
    }

    /** Ends its input and returns its exit status, or -1 if the connection closes first. */
    public int finish() throws IOException {
        if (!channel.isClosed()) {
            input.close();
        }
        ByteStreams.exhaust(output);
        return exitStatus();
    }

    /** Waits for it, or returns -1 if the connection closes first. */
    public int exitStatus() {
        // JSch offers no way to wait for the status, which follows the end of the output closely.
        while (channel.getExitStatus() < 0 && channel.isConnected()) {
            Threads.sleep(Duration.ofMillis(1));
        }
        return channel.getExitStatus();
    }

    @Override
    public void close() {
        channel.disconnect();
    }
}
