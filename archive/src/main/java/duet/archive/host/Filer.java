package duet.archive.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import duet.model.Chunk;
import duet.model.Json;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.Store;
import duet.model.TableDump;
import duet.transport.host.Spool;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Puts this host's chunks, and on the coordinator's host the manifests, into an archive. */
public final class Filer {
    private final Spool spool;
    private final ArchiveLocations archives;

    /** Makes a location an archive, unless it is one. */
    public record CreateArchive(String archive) implements Call.Order {}

    /** Stores the chunks that the archive lacks. With none, it only checks that the archive is there. */
    public record FileChunks(String archive, List<Chunk> chunks) implements Call.Order {}

    /** Stores manifests, each only if all its chunks are there. */
    public record FileManifests(String archive, List<Manifest> manifests) implements Call.Order {}

    @FunctionalInterface
    private interface Work {
        void on(Store store) throws IOException;
    }

    public Filer(Spool spool, ArchiveLocations archives) {
        this.spool = spool;
        this.archives = archives;
    }

    public void serve(Handlers handlers) {
        handlers.obey(CreateArchive.class, order -> use(order.archive(), false, Filer::mark));
        handlers.obey(
                FileChunks.class, order -> use(order.archive(), true, store -> fileChunks(store, order.chunks())));
        handlers.obey(
                FileManifests.class,
                order -> use(order.archive(), true, store -> fileManifests(store, order.manifests())));
    }

    private void use(String archive, boolean exists, Work work) {
        ArchiveLocation location = archives.get(archive);
        try (Store store = location.open()) {
            if (exists) {
                ArchiveLayout.requireMarker(store, location);
            }
            work.on(store);
        } catch (IOException e) {
            throw Problem.UNAVAILABLE.error("cannot write to archive " + archive + " at " + location + ": " + e, e);
        }
    }

    private static void mark(Store store) throws IOException {
        if (store.size(ArchiveLayout.MARKER).isEmpty()) {
            store.put(
                    ArchiveLayout.MARKER,
                    out -> out.write(
                            Json.write(Map.of("format", Manifest.FORMAT)).getBytes(UTF_8)));
        }
    }

    private void fileChunks(Store store, List<Chunk> chunks) throws IOException {
        for (Chunk chunk : chunks) {
            if (!has(store, chunk)) {
                store.put(ArchiveLayout.keyOf(chunk), out -> spool.copy(chunk, out));
            }
        }
    }

    private static void fileManifests(Store store, List<Manifest> manifests) throws IOException {
        for (Manifest manifest : manifests) {
            for (TableDump table : manifest.tables()) {
                for (Chunk chunk : table.chunks().toList()) {
                    if (!has(store, chunk)) {
                        throw chunk.folder().equals(manifest.folder())
                                ? Problem.UNAVAILABLE.error(
                                        "chunk " + chunk.key()
                                                + " was archived from another host but is not visible here. Every host must mount the same archive.")
                                : Problem.INCOMPLETE.error("the archive lacks chunk " + chunk.key()
                                        + ", which this version of " + table.name() + " builds on");
                    }
                }
            }
            store.put(
                    ArchiveLayout.manifestOf(manifest.folder()),
                    out -> out.write(manifest.toJson().getBytes(UTF_8)));
        }
    }

    private static boolean has(Store store, Chunk chunk) throws IOException {
        return store.size(ArchiveLayout.keyOf(chunk)).orElse(-1) == chunk.bytes();
    }
}
