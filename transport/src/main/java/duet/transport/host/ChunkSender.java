package duet.transport.host;

import com.google.common.collect.Iterables;
import duet.model.Chunk;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Threads;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import duet.transport.rpc.Peer;
import duet.transport.ssh.Hop;
import duet.transport.ssh.RemoteCommand;
import duet.transport.ssh.SshConnection;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The source's end of a transfer. Each stream has a connection to itself, which then stays open for the next. */
public final class ChunkSender {
    /** A job may end before its sender has heard that all arrived. The connection is still worth keeping. */
    private static final Duration LINGER = Duration.ofSeconds(2);

    private final Jobs jobs;
    private final Supplier<Peer> controller;
    private final Map<List<Hop>, Deque<SshConnection>> idle = new ConcurrentHashMap<>();

    /** Writes chunks, back to back, into a pipe in the spool at the end of a route. */
    public record Push(
            List<Hop> route,
            SpoolSettings spool,
            Pipe pipe,
            List<Chunk> chunks,
            @Nullable Pace pace) implements Call.Order {}

    public ChunkSender(Jobs jobs, Supplier<Peer> controller) {
        this.jobs = jobs;
        this.controller = controller;
    }

    /** The spools of all databases share the connections. */
    public void serve(Handlers handlers, Spool spool) {
        handlers.obey(Push.class, order -> push(order, spool));
    }

    private void push(Push order, Spool spool) throws IOException {
        // Found any later, a missing chunk would look like a broken link to the receiver.
        for (Chunk chunk : order.chunks()) {
            spool.open(chunk).close();
        }
        Deque<SshConnection> pool = idle.computeIfAbsent(order.route(), route -> new ConcurrentLinkedDeque<>());
        SshConnection connection = take(pool, order.route());
        try {
            jobs.requireAlive(order.pipe().job());
        } catch (DuetException e) {
            // Another host has failed the job meanwhile. Its next attempt need not queue for this login again.
            pool.push(connection);
            throw e;
        }
        AtomicBoolean written = new AtomicBoolean();
        AtomicBoolean sent = new AtomicBoolean();
        jobs.hold(
                order.pipe().job(),
                () -> CompletableFuture.delayedExecutor(
                                written.get() ? LINGER.toMillis() : 0,
                                TimeUnit.MILLISECONDS,
                                work -> Threads.start("hang-up", work))
                        .execute(() -> {
                            if (!sent.get()) {
                                connection.close();
                            }
                        }));
        try {
            send(order, spool, connection, written);
            sent.set(true);
            pool.push(connection);
        } catch (IOException e) {
            connection.close();
            throw Problem.UNAVAILABLE.error(
                    "the link to " + Iterables.getLast(order.route()) + " failed: " + e.getMessage(), e);
        }
    }

    private SshConnection take(Deque<SshConnection> pool, List<Hop> route) {
        for (SshConnection kept = pool.poll(); kept != null; kept = pool.poll()) {
            if (kept.isOpen()) {
                return kept;
            }
            kept.close();
        }
        return SshConnection.open(route, new BorrowedCredentials(controller));
    }

    private void send(Push order, Spool spool, SshConnection connection, AtomicBoolean written) throws IOException {
        Pipe pipe = order.pipe();
        String path = Pipe.path(order.spool(), pipe.job(), pipe.number(), String.valueOf(pipe.segment()));
        try (RemoteCommand cat = connection.start(Pipe.writer(path))) {
            Pace pace = order.pace();
            OutputStream link = pace == null
                    ? cat.input()
                    : pace.slow(
                            cat.input(),
                            controller.get(),
                            order.chunks().stream().mapToLong(Chunk::bytes).sum());
            for (Chunk chunk : order.chunks()) {
                try (InputStream in = spool.open(chunk)) {
                    in.transferTo(link);
                }
            }
            written.set(true);
            if (cat.finish() != 0) {
                throw new IOException("the receiving end closed. " + cat.errors());
            }
        }
    }
}
