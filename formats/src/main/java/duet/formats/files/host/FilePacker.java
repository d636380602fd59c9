package duet.formats.files.host;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.io.ByteSource;
import com.google.common.io.MoreFiles;
import duet.model.Chunk;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.files.FileMark;
import duet.model.files.FilePlace;
import duet.model.files.StoredFile;
import duet.transport.host.Jobs;
import duet.transport.host.Spool;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies a locked table's files into the spool, each as far as it is committed. */
public final class FilePacker {
    /** A block's header, with its checksums and the number of its first row. */
    private static final int STAMPED_BYTES = 32;

    private final Spool spool;
    private final Jobs jobs;

    /**
     * A file that a segment has named.
     *
     * @param columns the place of each column that is wanted
     * @param base how far an earlier dump has copied it
     */
    public record Source(
            FilePlace place,
            StoredFile file,
            List<Integer> columns,
            @Nullable FileMark base) {
        Path pathOf(int column) {
            return DataFiles.toRead(place, file.number(), columns.get(column));
        }
    }

    /** What can be done with a source. */
    public enum Finding {
        OUT_OF_REACH,
        /** It has been emptied and refilled since its base. */
        REFILLED,
        READY
    }

    /** Looks at files before any is copied. */
    public record LookAtFiles(List<Source> sources) implements Call<Findings> {
        @Override
        public Class<Findings> replyType() {
            return Findings.class;
        }
    }

    /** One for each source. */
    public record Findings(List<Finding> findings) {}

    /** Copies one segment's files. */
    public record PackFiles(JobId job, List<Packing> packings) implements Call<PackedFiles> {
        @Override
        public Class<PackedFiles> replyType() {
            return PackedFiles.class;
        }
    }

    /** A source, and where its chunks go. */
    public record Packing(Source source, Folder folder, int stream) {}

    /** One for each packing. */
    public record PackedFiles(List<Packed> files) {}

    /** The chunks of each slice, and what the file's next mark needs. */
    public record Packed(List<List<Chunk>> slices, long lastRow, String stamp) {}

    public FilePacker(Spool spool, Jobs jobs) {
        this.spool = spool;
        this.jobs = jobs;
    }

    public void serve(Handlers handlers) {
        handlers.answer(LookAtFiles.class, call -> {
            List<Finding> findings = new ArrayList<>();
            for (Source source : call.sources()) {
                findings.add(lookAt(source));
            }
            return new Findings(findings);
        });
        handlers.answer(PackFiles.class, this::pack);
    }

    private static Finding lookAt(Source source) throws IOException {
        if (!DataFiles.isWithinReach(source.place())) {
            return Finding.OUT_OF_REACH;
        }
        FileMark base = source.base();
        return base == null || base.stamp().equals(stamp(source, base.file().ends()))
                ? Finding.READY
                : Finding.REFILLED;
    }

    private PackedFiles pack(PackFiles call) throws IOException {
        Records records = new Records();
        List<Packed> files = new ArrayList<>();
        for (Packing packing : call.packings()) {
            StoredFile file = packing.source().file();
            try (FileCutter cutter = new FileCutter(packing.source(), records)) {
                List<List<Chunk>> slices = cutter.cut(
                        spool,
                        packing.folder(),
                        packing.stream() + "-seg" + file.segment() + "-" + file.number(),
                        () -> jobs.requireAlive(call.job()));
                files.add(new Packed(slices, cutter.lastRow(), stamp(packing.source(), file.ends())));
            }
        }
        return new PackedFiles(files);
    }

    /** Row numbers are never used twice, so a file that was refilled begins otherwise. */
    private static String stamp(Source source, List<Long> ends) throws IOException {
        Hasher hasher = Hashing.sha256().newHasher();
        for (int column = 0; column < ends.size(); column++) {
            Path path = source.pathOf(column);
            if (Files.exists(path)) {
                ByteSource bytes = MoreFiles.asByteSource(path).slice(0, ends.get(column));
                hasher.putBytes(bytes.slice(0, STAMPED_BYTES).read());
                hasher.putBytes(bytes.slice(Math.max(0, ends.get(column) - STAMPED_BYTES), STAMPED_BYTES)
                        .read());
            }
        }
        return hasher.hash().toString().substring(0, 16);
    }
}
