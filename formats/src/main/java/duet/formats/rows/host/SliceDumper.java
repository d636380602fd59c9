package duet.formats.rows.host;

import com.google.common.collect.Queues;
import duet.model.Chunk;
import duet.model.ChunkKind;
import duet.model.Folder;
import duet.model.Topology;
import duet.transport.host.Jobs;
import duet.transport.host.Pipe;
import duet.transport.host.Spool;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/** Spools what one segment writes, stream after stream. */
public final class SliceDumper {
    private final Spool spool;
    private final Jobs jobs;

    /** Each stream's chunks that nobody has asked for yet. An empty one ends the stream. */
    private final Map<Pipe, BlockingQueue<Optional<Chunk>>> news = new ConcurrentHashMap<>();

    /** Lists one segment's streams in the order of their COPY statements, and says whether they are followed. */
    public record DumpSlices(List<Target> targets, boolean announced) implements Call<Dumped> {
        @Override
        public Class<Dumped> replyType() {
            return Dumped.class;
        }
    }

    /** A stream and where its chunks go. */
    public record Target(Pipe pipe, ChunkKind kind, Folder folder) {}

    /** The chunks of each stream. */
    public record Dumped(List<List<Chunk>> chunks) {}

    /** Waits a moment for an announced stream's next chunks. */
    public record AwaitChunks(Pipe pipe) implements Call<Fresh> {
        @Override
        public Class<Fresh> replyType() {
            return Fresh.class;
        }
    }

    /** The chunks since the last call, if any. */
    public record Fresh(List<Chunk> chunks, boolean last) {}

    /** Asks how many streams the host can write and compress at once. */
    public record CountLanes() implements Call<Lanes> {
        @Override
        public Class<Lanes> replyType() {
            return Lanes.class;
        }
    }

    /** Each takes a core for the server and one for the agent. */
    public record Lanes(int count) {}

    public SliceDumper(Spool spool, Jobs jobs) {
        this.spool = spool;
        this.jobs = jobs;
    }

    public void serve(Handlers handlers) {
        handlers.answer(DumpSlices.class, this::dump);
        handlers.answer(CountLanes.class, call -> new Lanes(Runtime.getRuntime().availableProcessors() / 2));
        handlers.answer(AwaitChunks.class, call -> {
            List<Optional<Chunk>> fresh = new ArrayList<>();
            Queues.drainUninterruptibly(newsOf(call.pipe()), fresh, 1, Duration.ofSeconds(1));
            newsOf(call.pipe()).drainTo(fresh);
            return new Fresh(
                    fresh.stream().flatMap(Optional::stream).toList(), fresh.contains(Optional.<Chunk>empty()));
        });
    }

    private Dumped dump(DumpSlices call) throws IOException {
        ChunkCutter cutter = new ChunkCutter(spool, ChunkCutter.CHUNK_BYTES);
        List<List<Chunk>> chunks = new ArrayList<>();
        for (Target target : call.targets()) {
            Pipe pipe = target.pipe();
            Consumer<Optional<Chunk>> announce = call.announced() ? newsOf(pipe)::add : chunk -> {};
            InputStream rows = Channels.newInputStream(jobs.open(pipe, StandardOpenOption.READ));
            String segment = pipe.segment() == Topology.COORDINATOR ? "all" : "seg" + pipe.segment();
            chunks.add(cutter.cut(
                    rows,
                    target.kind(),
                    target.folder(),
                    pipe.number() + "-" + segment,
                    chunk -> announce.accept(Optional.of(chunk))));
            rows.close();
            announce.accept(Optional.empty());
        }
        return new Dumped(chunks);
    }

    private BlockingQueue<Optional<Chunk>> newsOf(Pipe pipe) {
        return news.computeIfAbsent(pipe, key -> {
            jobs.hold(pipe.job(), () -> news.remove(pipe));
            return new LinkedBlockingQueue<>();
        });
    }
}
