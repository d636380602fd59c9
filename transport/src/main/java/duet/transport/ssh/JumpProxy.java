package duet.transport.ssh;

import com.jcraft.jsch.Channel;
import com.jcraft.jsch.JSchException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import org.jspecify.annotations.Nullable;

/** Carries the next login inside a forwarded channel of the previous one, as OpenSSH's ProxyJump does. */
final class JumpProxy implements com.jcraft.jsch.Proxy {
    private final Channel channel;
    private final InputStream in;
    private final OutputStream out;

    JumpProxy(com.jcraft.jsch.Session previous, Hop next) throws JSchException, IOException {
        channel = previous.getStreamForwarder(next.host(), next.port());
        in = channel.getInputStream();
        out = channel.getOutputStream();
    }

    @Override
    public void connect(com.jcraft.jsch.SocketFactory unused, String host, int port, int timeout) throws JSchException {
        channel.connect(timeout);
    }

    @Override
    public InputStream getInputStream() {
        return in;
    }

    @Override
    public OutputStream getOutputStream() {
        return out;
    }

    @Override
    public @Nullable Socket getSocket() {
        return null;
    }

    @Override
    public void close() {
        channel.disconnect();
    }
}
