package duet.sandbox;

import duet.model.Problem;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Addresses and free ports that only this machine can reach. */
public final class Loopback {
    static final String ADDRESS = address(0);

    // Below the ports that Linux gives to outgoing connections, so a stopped server finds its own free again.
    private static final int FIRST_PORT = 10_000;
    private static final int LAST_PORT = 32_767;
    private static final Set<Integer> HANDED_OUT = ConcurrentHashMap.newKeySet();

    private Loopback() {}

    static String address(int index) {
        return "127.0.0." + (index + 1);
    }

    public static int freePort() {
        return ThreadLocalRandom.current()
                .ints(1000, FIRST_PORT, LAST_PORT)
                .filter(port -> HANDED_OUT.add(port) && isFree(port))
                .findFirst()
                .orElseThrow(() -> Problem.FAILED.error("found no free port on " + ADDRESS));
    }

    static boolean answers(int port) {
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(ADDRESS, port), 1000);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(ADDRESS, port));
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
