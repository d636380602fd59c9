package duet.e2e;

import static java.util.Objects.requireNonNullElse;

import duet.model.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** A TCP relay on loopback that stands for a network: it can be cut, silenced or slowed, or pause at a chosen statement. */
final class Wire implements AutoCloseable {
    /** What every COPY out has, whether to a file or to a program. */
    static final String DUMP = "\") to ";
    /** Likewise for a COPY in. */
    static final String LOAD = "\") from ";

    /** Comes after the last byte of a table's files has been copied. */
    static final String FILES_COPIED = "perform from gp_dist_random";
    /** Comes when they are linked on the standby. */
    static final String FILES_LINKED = "perform pg_temp.duet_show";

    /** The texts whose statements name their table, so that a pause at one can pass over other tests' work and the chores. */
    private static final Set<String> WITH_A_TABLE =
            Set.of(DUMP, LOAD, "lock duet.site", "access share mode nowait", "xid_hash");

    private final ServerSocket listener;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final AtomicLong carried = new AtomicLong();
    private volatile boolean cut;
    private volatile boolean silent;
    private volatile long bytesPerSecond;
    private volatile Duration latency = Duration.ZERO;
    private final Map<Boolean, Long> busyUntil = new ConcurrentHashMap<>();
    private volatile Pause pause;
    private volatile Pattern focus = Pattern.compile("");

    /** Holds up the first connection that sends all these texts, in order. Upkeep and the note of pending requests come at any time, and do not count. */
    static final class Pause implements AutoCloseable {
        private final List<String> texts;
        private final boolean afterwards;
        private final CompletableFuture<Void> reached = new CompletableFuture<>();
        private final CompletableFuture<Void> released = new CompletableFuture<>();

        Pause(List<String> texts, boolean afterwards) {
            this.texts = texts;
            this.afterwards = afterwards;
        }

        Pause awaitReached() {
            Unchecked.get(() -> reached.get(Installation.PATIENCE.toSeconds(), TimeUnit.SECONDS));
            return this;
        }

        @Override
        public void close() {
            released.complete(null);
        }

        private void hold() {
            if (reached.complete(null)) {
                released.join();
            }
        }
    }

    Wire(int targetPort) {
        listener = Unchecked.get(() -> new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                inBackground(() -> relay(client, targetPort));
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    /** The bytes that clients have sent. */
    long carried() {
        return carried.get();
    }

    /** The server does not get the last of the texts until the pause is closed. */
    Pause pauseBefore(String... texts) {
        pause = new Pause(List.of(texts), false);
        return pause;
    }

    /** The server gets the last of the texts, but the client does not get the answer until the pause is closed. */
    Pause pauseAfter(String... texts) {
        pause = new Pause(List.of(texts), true);
        return pause;
    }

    void focusOn(String schema) {
        focus = Pattern.compile("\\b" + schema + "\\b");
    }

    void cut() {
        cut = true;
        sockets.forEach(socket -> Unchecked.run(socket::close));
    }

    void silence() {
        silent = true;
    }

    /** All connections share the rate of each direction. */
    void slowTo(long rate) {
        bytesPerSecond = rate;
    }

    void delayEachWayBy(Duration time) {
        latency = time;
    }

    void mend() {
        cut = false;
        silent = false;
        bytesPerSecond = 0;
        busyUntil.clear();
    }

    @Override
    public void close() {
        Unchecked.run(listener::close);
        mend();
        cut();
    }

    private void relay(Socket client, int targetPort) throws Exception {
        try (client;
                Socket server = new Socket(InetAddress.getLoopbackAddress(), targetPort)) {
            sockets.addAll(List.of(client, server));
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            AtomicReference<Pause> holdAnswer = new AtomicReference<>();
            inBackground(() -> pump(
                    server,
                    client,
                    text -> Optional.ofNullable(holdAnswer.getAndSet(null)).ifPresent(Pause::hold)));
            Map<Pause, Integer> seen = new HashMap<>();
            pump(client, server, text -> {
                carried.addAndGet(text.length());
                Pause current = pause;
                if (current != null
                        && !current.reached.isDone()
                        && !text.contains("analyze ")
                        && !text.contains("\"enqueued_at\"")
                        && has(text, current.texts.get(seen.getOrDefault(current, 0) % current.texts.size()))
                        && seen.merge(current, 1, Integer::sum) == current.texts.size()) {
                    if (current.afterwards) {
                        holdAnswer.set(current);
                    } else {
                        current.hold();
                    }
                }
            });
        } finally {
            sockets.removeIf(Socket::isClosed);
        }
    }

    private boolean has(String sent, String wanted) {
        return sent.contains(wanted)
                && (!WITH_A_TABLE.contains(wanted) || focus.matcher(sent).find());
    }

    private void pump(Socket from, Socket to, Consumer<String> beforeWrite) throws Exception {
        ExecutorService farEnd = Executors.newSingleThreadExecutor(Threads.named("wire"));
        try (from;
                to) {
            byte[] buffer = new byte[32 << 10];
            for (int count = 0;
                    count >= 0 && !cut;
                    count = from.getInputStream().read(buffer)) {
                if (count > 0) {
                    beforeWrite.accept(new String(buffer, 0, count, StandardCharsets.ISO_8859_1));
                    while (silent) {
                        Thread.sleep(20);
                    }
                    awaitTurn(from.getLocalPort() == port(), count);
                    deliver(Arrays.copyOf(buffer, count), to, farEnd);
                }
            }
            farEnd.submit(() -> {}).get();
        } finally {
            farEnd.shutdownNow();
        }
    }

    /** Bytes in flight hold up no later ones. */
    private void deliver(byte[] bytes, Socket to, ExecutorService farEnd) throws IOException {
        if (latency.isZero()) {
            to.getOutputStream().write(bytes);
            return;
        }
        long due = System.nanoTime() + latency.toNanos();
        farEnd.submit(() -> {
            LockSupport.parkNanos(due - System.nanoTime());
            to.getOutputStream().write(bytes);
            return null;
        });
    }

    /** The link has a buffer of 5 ms, so that a thread that wakes late wastes none of the rate. */
    private void awaitTurn(boolean forward, int count) {
        long rate = bytesPerSecond;
        if (rate > 0) {
            long now = System.nanoTime();
            long until = busyUntil.compute(
                    forward,
                    (key, before) -> Math.max(now, requireNonNullElse(before, now)) + count * 1_000_000_000L / rate);
            LockSupport.parkNanos(until - now - 5_000_000);
        }
    }

    private static void inBackground(Unchecked.Action work) {
        Thread thread = new Thread(new FutureTask<>(() -> Unchecked.run(work), null));
        thread.setDaemon(true);
        thread.start();
    }
}
