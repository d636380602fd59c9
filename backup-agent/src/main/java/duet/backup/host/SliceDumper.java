package duet.backup.host;

import duet.model.Chunk;
import duet.model.Folder;
import duet.model.Topology;
import duet.transport.host.Jobs;
import duet.transport.host.Pipe;
import duet.transport.host.Spool;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/** Spools what one segment writes, stream after stream. */
public final class SliceDumper {
    private SliceDumper() {}

    /** Lists one segment's streams in the order of their COPY statements. */
    public record DumpSlices(List<Target> targets) implements Call<Dumped> {
        @Override
        public Class<Dumped> replyType() {
            return Dumped.class;
        }
    }

    /** A stream and where its chunks go. */
    public record Target(Pipe pipe, Folder folder) {}

    /** The chunks of each stream. */
    public record Dumped(List<List<Chunk>> chunks) {}

    public static void serve(Handlers handlers, Spool spool, Jobs jobs) {
        handlers.answer(DumpSlices.class, call -> {
            ChunkCutter cutter = new ChunkCutter(spool, ChunkCutter.CHUNK_BYTES);
            List<List<Chunk>> chunks = new ArrayList<>();
            for (Target target : call.targets()) {
                Pipe pipe = target.pipe();
                InputStream rows = Channels.newInputStream(jobs.open(pipe, StandardOpenOption.READ));
                String segment = pipe.segment() == Topology.COORDINATOR ? "all" : "seg" + pipe.segment();
                chunks.add(cutter.cut(rows, target.folder(), pipe.number() + "-" + segment));
                rows.close();
            }
            return new Dumped(chunks);
        });
    }
}
