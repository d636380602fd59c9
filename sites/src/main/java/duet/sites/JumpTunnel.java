package duet.sites;

import com.google.common.net.HostAndPort;
import duet.model.DuetException;
import duet.model.JobId;
import duet.transport.ssh.Credentials;
import duet.transport.ssh.Hop;
import duet.transport.ssh.SshConnection;
import duet.warehouse.Database;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Carries a database's sessions through jump hosts. The driver still sees the real host's name, so verify-full works. */
final class JumpTunnel implements AutoCloseable {
    // The driver makes its socket factory itself, and can hand it only a string.
    private static final Map<String, JumpTunnel> OPEN = new ConcurrentHashMap<>();

    private final String id = JobId.random().value();
    private final List<Hop> route;
    private final Credentials credentials;
    private final Database target;
    private @Nullable SshConnection connection;
    private final Map<HostAndPort, Integer> localPorts = new HashMap<>();

    JumpTunnel(List<Hop> route, Credentials credentials, Database target) {
        this.route = route;
        this.credentials = credentials;
        this.target = target;
        OPEN.put(id, this);
    }

    static JumpTunnel withId(String id) throws IOException {
        JumpTunnel tunnel = OPEN.get(id);
        if (tunnel == null) {
            throw new IOException("the tunnel is closed");
        }
        return tunnel;
    }

    Database database() {
        return target.with(Map.of("socketFactory", JumpSockets.class.getName(), "socketFactoryArg", id));
    }

    synchronized InetSocketAddress entrance(HostAndPort behind) throws IOException {
        if (connection == null || !connection.isOpen()) {
            hangUp();
            localPorts.clear();
            try {
                connection = SshConnection.open(route, credentials);
            } catch (DuetException e) {
                throw new IOException(e.getMessage());
            }
        }
        Integer port = localPorts.get(behind);
        if (port == null) {
            port = connection.forward(behind.getHost(), behind.getPort());
            localPorts.put(behind, port);
        }
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    @Override
    public void close() {
        OPEN.remove(id);
        hangUp();
    }

    private synchronized void hangUp() {
        if (connection != null) {
            connection.close();
        }
    }
}
