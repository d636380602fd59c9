package duet.sites;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import javax.net.SocketFactory;

/** The JDBC driver's sockets into a {@link JumpTunnel}. The driver asks only for unconnected ones. */
public final class JumpSockets extends SocketFactory {
    private final String tunnelId;

    public JumpSockets(String tunnelId) {
        this.tunnelId = tunnelId;
    }

    @Override
    public Socket createSocket() {
        return new Socket() {
            @Override
            public void connect(SocketAddress behindTheTunnel, int timeout) throws IOException {
                InetSocketAddress behind = (InetSocketAddress) behindTheTunnel;
                super.connect(
                        JumpTunnel.withId(tunnelId)
                                .entrance(HostAndPort.fromParts(behind.getHostString(), behind.getPort())),
                        timeout);
            }
        };
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        Socket socket = createSocket();
        socket.connect(InetSocketAddress.createUnresolved(host, port));
        return socket;
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) throws IOException {
        return createSocket(host, port);
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return createSocket(host.getHostAddress(), port);
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) throws IOException {
        return createSocket(host, port);
    }
}
