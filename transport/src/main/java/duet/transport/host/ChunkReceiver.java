package duet.transport.host;

import com.google.common.io.CountingInputStream;
import duet.model.Chunk;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Units;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import duet.transport.rpc.Watchdog;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;

/** The target's end of a transfer: reads chunks from a pipe, back to back, and keeps each one that is whole. */
public final class ChunkReceiver {
    private ChunkReceiver() {}

    /** Asks which of these chunks are missing. If any is, the pipe for them is made. */
    public record Expect(Pipe pipe, List<Chunk> chunks) implements Call<Missing> {
        @Override
        public Class<Missing> replyType() {
            return Missing.class;
        }
    }

    /** The chunks to send. */
    public record Missing(List<Chunk> chunks) {}

    /** Takes these chunks, in this order. */
    public record Receive(Pipe pipe, List<Chunk> chunks) implements Call.Order {}

    public static void serve(Handlers handlers, Spool spool, Jobs jobs, Duration patience) {
        handlers.answer(Expect.class, call -> expect(call, spool, jobs));
        handlers.obey(Receive.class, order -> {
            // Only this end can tell a slow link from a silent one.
            Watchdog watchdog =
                    new Watchdog(patience, () -> jobs.end(order.pipe().job()));
            try (watchdog) {
                receive(
                        order,
                        spool,
                        watchdog.fedBy(Channels.newInputStream(jobs.open(order.pipe(), StandardOpenOption.READ))));
            } catch (IOException | DuetException e) {
                if (watchdog.barked()) {
                    throw Problem.UNAVAILABLE.error("nothing arrived over the link for " + Units.duration(patience), e);
                }
                throw e;
            }
        });
    }

    private static Missing expect(Expect call, Spool spool, Jobs jobs) throws IOException {
        List<Chunk> missing =
                call.chunks().stream().filter(chunk -> !spool.has(chunk)).toList();
        if (!missing.isEmpty()) {
            spool.requireRoom(missing.stream().mapToLong(Chunk::bytes).sum());
            jobs.make(List.of(call.pipe()));
        }
        return new Missing(missing);
    }

    private static void receive(Receive order, Spool spool, InputStream pipe) throws IOException {
        CountingInputStream in = new CountingInputStream(pipe);
        for (Chunk chunk : order.chunks()) {
            long end = in.getCount() + chunk.bytes();
            try {
                spool.write(chunk.folder(), chunk.file(), out -> chunk.copy(in, out, "as the source sent it"));
            } catch (DuetException e) {
                // A stream that stops short says nothing against the source's file.
                throw e.problem() == Problem.DAMAGED && in.getCount() < end
                        ? Problem.UNAVAILABLE.error("the transfer broke off in chunk " + chunk.key(), e)
                        : e;
            }
        }
        in.close();
    }
}
