package duet.formats.files.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Closer;
import duet.model.Chunk;
import duet.model.JobId;
import duet.model.Json;
import duet.model.Problem;
import duet.model.Units;
import duet.model.files.FilePlace;
import duet.model.files.StoredFile;
import duet.transport.host.ChunkReader;
import duet.transport.host.Jobs;
import duet.transport.host.Spool;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Turns slices back into files, and links them under the names of a temporary table. */
public final class FileJoiner {
    private final Spool spool;
    private final ChunkReader chunks;
    private final Jobs jobs;
    private final Path parent;
    private final Map<String, Closeable> attached = new ConcurrentHashMap<>();

    /** Joins slices for one segment. The chunks are in the archive, or else in the spool. */
    public record AttachFiles(
            JobId job,
            int stream,
            FilePlace place,
            List<Numbered> slices,
            @Nullable String archive) implements Call<Attached> {
        @Override
        public Class<Attached> replyType() {
            return Attached.class;
        }
    }

    /** A slice, and the number that its file is to have. */
    public record Numbered(int number, List<Chunk> chunks) {}

    /** What each slice says of itself or, if nothing was done, why. */
    public record Attached(List<StoredFile> files, @Nullable String obstacle) {}

    /** Removes the links and the files before their job ends. */
    public record DetachFiles(JobId job, int stream) implements Call.Order {}

    public FileJoiner(Spool spool, ChunkReader chunks, Jobs jobs) throws IOException {
        this.spool = spool;
        this.chunks = chunks;
        this.jobs = jobs;
        parent = spool.beside("joined");
        Joinery.removeOrphans(parent);
    }

    public void serve(Handlers handlers) {
        handlers.answer(AttachFiles.class, this::attach);
        handlers.obey(DetachFiles.class, order -> detach(order.job() + "-" + order.stream()));
    }

    private Attached attach(AttachFiles call) throws IOException {
        if (!DataFiles.isWithinReach(call.place())) {
            return new Attached(
                    List.of(), "its agent cannot write to " + call.place().directory());
        }
        Joinery.removeOrphans(parent);
        long bytes = call.slices().stream()
                .flatMap(slice -> slice.chunks().stream())
                .mapToLong(Chunk::rawBytes)
                .sum();
        String name = call.job() + "-" + call.stream();
        Joinery joinery = Joinery.create(parent, name);
        Optional<Closeable> room = spool.reserve(bytes, 0);
        Closer closer = Closer.create();
        room.ifPresent(closer::register);
        closer.register(joinery);
        attached.put(name, closer);
        jobs.hold(call.job(), () -> detach(name));
        if (room.isEmpty()) {
            return new Attached(List.of(), "its spool has no room to join " + Units.bytes(bytes) + " of files");
        }
        Records records = new Records();
        Map<Path, String> links = new LinkedHashMap<>();
        List<StoredFile> files = new ArrayList<>();
        for (Numbered slice : call.slices()) {
            StoredFile file = join(slice, call.archive(), joinery, records);
            for (int column = 0; column < file.ends().size(); column++) {
                links.put(DataFiles.toLink(call.place(), slice.number(), column), slice.number() + "-" + column);
            }
            files.add(file);
        }
        joinery.link(links);
        return new Attached(files, null);
    }

    private StoredFile join(Numbered slice, @Nullable String archive, Joinery joinery, Records records)
            throws IOException {
        SortedMap<Integer, Long> lengths = new TreeMap<>();
        List<StoredFile> described = new ArrayList<>();
        for (Chunk chunk : slice.chunks()) {
            chunks.read(chunk, archive, in -> {
                records.read(new BufferedInputStream(in), (column, bytes, length) -> {
                    if (column == Records.DESCRIPTION) {
                        described.add(Json.read(new String(bytes, 0, length, UTF_8), StoredFile.class));
                        return;
                    }
                    try (OutputStream out = joinery.append(slice.number() + "-" + column)) {
                        out.write(bytes, 0, length);
                    }
                    lengths.merge(column, (long) length, Long::sum);
                });
                return true;
            });
        }
        if (described.size() != 1 || !described.get(0).ends().equals(List.copyOf(lengths.values()))) {
            throw Problem.DAMAGED.error(
                    "the chunks from " + slice.chunks().get(0).key() + " on are not those of one slice");
        }
        return described.get(0);
    }

    private void detach(String name) throws IOException {
        Closeable files = attached.remove(name);
        if (files != null) {
            files.close();
        }
    }
}
