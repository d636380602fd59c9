package duet.transport.rpc;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Enums;
import duet.model.DuetException;
import duet.model.Json;
import duet.model.Problem;
import duet.model.Threads;
import duet.model.Units;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** The other end of a pair of streams. Either end may call the other, and gives it up when it falls silent. */
public final class Peer implements AutoCloseable {
    private static final Duration HEARTBEAT = Duration.ofSeconds(1);
    private static final ExecutorService WORKERS = Executors.newCachedThreadPool(Threads.named("call"));

    private final String label;
    private final Handlers handlers;
    private final BooleanSupplier ranOutOfMemory;
    private final Watchdog watchdog;
    private final AtomicLong lastId = new AtomicLong();
    private final Map<Long, CompletableFuture<String>> awaited = new ConcurrentHashMap<>();
    // Callers never write themselves: a frozen peer would block them.
    private final BlockingQueue<Frame> outbox = new LinkedBlockingQueue<>();
    private final CompletableFuture<DuetException> ended = new CompletableFuture<>();

    private Peer(String label, Handlers handlers, Duration patience, BooleanSupplier ranOutOfMemory) {
        this.ranOutOfMemory = ranOutOfMemory;
        this.label = label;
        this.handlers = handlers;
        watchdog = new Watchdog(patience, () -> end("silent for " + Units.duration(patience)));
    }

    public static Peer open(String label, InputStream in, OutputStream out, Handlers handlers, Duration patience) {
        return open(label, in, out, handlers, patience, () -> false);
    }

    /** {@code ranOutOfMemory} is asked when a stream has ended. */
    public static Peer open(
            String label,
            InputStream in,
            OutputStream out,
            Handlers handlers,
            Duration patience,
            BooleanSupplier ranOutOfMemory) {
        Peer peer = new Peer(label, handlers, patience, ranOutOfMemory);
        Threads.start("from " + label, () -> peer.receive(in));
        Threads.start("to " + label, () -> peer.send(out));
        return peer;
    }

    public <R> CompletableFuture<R> start(Call<R> call) {
        return start(call, "");
    }

    /** On behalf of a further database. */
    public <R> CompletableFuture<R> start(Call<R> call, String database) {
        long id = lastId.incrementAndGet();
        Frame frame = new Frame(Frame.Kind.CALL, id, Handlers.nameOf(call, database), Json.write(call));
        CompletableFuture<String> reply = new CompletableFuture<>();
        awaited.put(id, reply);
        outbox.add(frame);
        if (ended.isDone()) {
            failAwaited();
        }
        return reply.thenApply(json -> Json.read(json, call.replyType()));
    }

    /** Completes with the reason once this peer is gone. */
    public CompletableFuture<DuetException> ended() {
        return ended;
    }

    @Override
    public void close() {
        end("closed");
    }

    private void receive(InputStream stream) {
        DataInputStream in = new DataInputStream(new BufferedInputStream(watchdog.fedBy(stream)));
        try {
            while (!ended.isDone()) {
                dispatch(Frame.read(in));
            }
        } catch (IOException e) {
            streamEnded();
        } catch (RuntimeException e) {
            end(DuetException.from(e).getMessage());
        }
    }

    private void dispatch(Frame frame) {
        if (frame.kind() == Frame.Kind.CALL) {
            WORKERS.execute(() -> outbox.add(answer(frame)));
            return;
        }
        CompletableFuture<String> reply = awaited.remove(frame.id());
        if (reply != null && frame.kind() == Frame.Kind.REPLY) {
            reply.complete(frame.body());
        } else if (reply != null) {
            Problem problem = Enums.getIfPresent(Problem.class, frame.name()).or(Problem.FAILED);
            reply.completeExceptionally(problem.error(label + ": " + frame.body()));
        }
    }

    private Frame answer(Frame call) {
        try {
            return new Frame(Frame.Kind.REPLY, call.id(), "", Json.write(handlers.handle(call.name(), call.body())));
        } catch (RuntimeException | LinkageError e) {
            DuetException failure = DuetException.from(e);
            return new Frame(Frame.Kind.FAILURE, call.id(), failure.problem().name(), failure.getMessage());
        }
    }

    private void send(OutputStream stream) {
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(stream, 1 << 15));
        try {
            while (!ended.isDone()) {
                requireNonNullElse(outbox.poll(HEARTBEAT.toMillis(), TimeUnit.MILLISECONDS), Frame.HEARTBEAT)
                        .write(out);
                if (outbox.isEmpty()) {
                    out.flush();
                }
            }
        } catch (IOException | InterruptedException e) {
            streamEnded();
        }
    }

    private void streamEnded() {
        if (!ended.isDone() && ranOutOfMemory.getAsBoolean()) {
            ended.complete(Problem.CRASHED.error("the agent on " + label + " ran out of memory"));
        }
        end("the connection ended");
    }

    private void end(String reason) {
        watchdog.close();
        ended.complete(Problem.UNAVAILABLE.error("lost " + label + ": " + reason));
        failAwaited();
    }

    private void failAwaited() {
        awaited.values().forEach(reply -> reply.completeExceptionally(ended.join()));
    }
}
