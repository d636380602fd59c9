package duet.archive.host;

import duet.model.DuetException;
import duet.model.Json;
import duet.model.Secret;
import duet.model.VersionId;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Looks after an archive as a whole. It runs in an agent, so that all files have the same owner. */
public final class ArchiveCalls {
    /** Files the schema of a time. */
    public record FileSchema(String archive, Instant at, Secret schema) implements Call.Order {}

    /** The schema of the same time is filed first. */
    public record RecordPoint(String archive, RestorePoint point) implements Call.Order {}

    /** Applies the archive's retention. */
    public record Expire(String archive, boolean dryRun) implements Call<Expired> {
        @Override
        public Class<Expired> replyType() {
            return Expired.class;
        }
    }

    /** The next of the versions that the last {@link Expire} counted, oldest first. They may be too many for one reply. */
    public record NameExpired(String archive) implements Call<Versions> {
        @Override
        public Class<Versions> replyType() {
            return Versions.class;
        }
    }

    /** At least one. */
    public record Versions(List<VersionId> versions) {}

    /** Proves that the archive can be written, and adds up its files. */
    public record Measure(String archive) implements Call<Size> {
        @Override
        public Class<Size> replyType() {
            return Size.class;
        }
    }

    /** What an archive takes, and the time of its newest restore point without a flaw. */
    public record Size(long bytes, @Nullable Instant newestPoint) {}

    /** Proves that this host can write to the archive. */
    public record Probe(String archive) implements Call.Order {}

    private ArchiveCalls() {}

    public static void serve(Handlers handlers, OpenArchives archives) {
        handlers.obey(
                FileSchema.class,
                order -> archives.change(
                        order.archive(),
                        archive -> archive.put(
                                ArchiveLayout.dated(ArchiveLayout.SCHEMAS, order.at()),
                                order.schema().value())));
        handlers.obey(
                RecordPoint.class,
                order -> archives.change(
                        order.archive(),
                        archive -> archive.put(
                                ArchiveLayout.dated(
                                        ArchiveLayout.POINTS, order.point().at()),
                                Json.write(order.point()))));
        Expiries expiries = new Expiries();
        handlers.answer(Expire.class, call -> archives.write(call.archive(), archive -> expiries.run(archive, call)));
        handlers.answer(NameExpired.class, expiries::name);
        handlers.answer(Measure.class, call -> archives.write(call.archive(), ArchiveCalls::measure));
        handlers.obey(Probe.class, order -> archives.change(order.archive(), Archive::probe));
        Mender.serve(handlers, archives);
    }

    private static Size measure(Archive archive) throws IOException {
        archive.probe();
        LongAdder bytes = new LongAdder();
        for (String folder : ArchiveLayout.FOLDERS) {
            archive.plain().list(folder, file -> bytes.add(file.bytes()));
        }
        for (Instant time : archive.times(ArchiveLayout.POINTS).descendingSet()) {
            try {
                if (archive.point(time).flaw().isEmpty()) {
                    return new Size(bytes.sum(), time);
                }
            } catch (DuetException damaged) {
                // It is no good point, and a verify names it.
            }
        }
        return new Size(bytes.sum(), null);
    }
}
