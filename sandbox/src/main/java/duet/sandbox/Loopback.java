package duet.sandbox;

import duet.model.Problem;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Addresses and free ports that only this machine can reach. */
public final class Loopback {
    static final String ADDRESS = address(0);

    // Below the ports that Linux gives to outgoing connections, so a stopped server finds its own free again.
    private static final int FIRST_PORT = 10_000;
    private static final int LAST_PORT = 32_767;
    // A port is free until its server starts. Neighbouring ones are less likely to meet another process's than
    // scattered ones.
    private static final AtomicInteger NEXT =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(LAST_PORT - FIRST_PORT));

    private Loopback() {}

    static String address(int index) {
        return "127.0.0." + (index + 1);
    }

    public static int freePort() {
        return IntStream.generate(() -> FIRST_PORT + NEXT.getAndIncrement() % (LAST_PORT - FIRST_PORT))
                .limit(1000)
                .filter(Loopback::isFree)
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
