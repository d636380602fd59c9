package duet.sites;

import duet.model.Problem;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;

/** Finds out, within a time-out, whether a service takes connections. */
public final class Ports {
    private static final int CONNECT_MILLIS = 5000;

    private Ports() {}

    public static void probe(String service, String host, int port) {
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(host, port), CONNECT_MILLIS);
        } catch (IOException e) {
            throw Problem.UNAVAILABLE.error("cannot reach " + service + " at " + host + ":" + port + ": " + e, e);
        }
    }
}
