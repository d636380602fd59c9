package duet.archive.host;

import duet.model.Chunk;
import duet.model.InstallationId;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.TableDump;
import duet.transport.host.Spool;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import java.io.IOException;
import java.util.List;

/** Puts this host's chunks, and on the coordinator's host the manifests, into an archive. */
public final class Filer {
    private final Spool spool;
    private final OpenArchives archives;

    /** Makes a location an archive, unless it is one, and replaces any other owner. */
    public record CreateArchive(String archive, InstallationId owner) implements Call.Order {}

    /** Has an archive name the further databases, for the day on which no site can. */
    public record NoteDatabases(String archive, List<String> names) implements Call.Order {}

    /** Stores the chunks that the archive lacks. With none, it only checks that the archive is there. */
    public record FileChunks(String archive, List<Chunk> chunks) implements Call.Order {}

    /** Stores manifests, each only if all its chunks are there. */
    public record FileManifests(String archive, List<Manifest> manifests) implements Call.Order {}

    public Filer(Spool spool, OpenArchives archives) {
        this.spool = spool;
        this.archives = archives;
    }

    public void serve(Handlers handlers) {
        handlers.obey(CreateArchive.class, order -> create(archives.get(order.archive()), order.owner()));
        handlers.obey(
                NoteDatabases.class,
                order -> archives.change(
                        order.archive(), archive -> SideBySide.forEach(order.names(), archive::noteFurther)));
        handlers.obey(
                FileChunks.class,
                order -> archives.change(
                        order.archive(), archive -> SideBySide.forEach(order.chunks(), chunk -> file(archive, chunk))));
        handlers.obey(
                FileManifests.class,
                order -> archives.change(
                        order.archive(),
                        archive -> SideBySide.forEach(order.manifests(), manifest -> file(archive, manifest))));
    }

    private static void create(Archive archive, InstallationId owner) {
        try {
            archive.create(owner);
        } catch (IOException e) {
            throw archive.location().failure("write to", e);
        }
    }

    private void file(Archive archive, Chunk chunk) throws IOException {
        if (!archive.has(chunk)) {
            archive.files().put(ArchiveLayout.keyOf(chunk), out -> spool.copy(chunk, out));
        }
    }

    static void file(Archive archive, Manifest manifest) throws IOException {
        for (TableDump table : manifest.tables()) {
            archive.walk().chunks(table.pieces(), chunk -> {
                if (!archive.has(chunk)) {
                    throw chunk.folder().equals(manifest.folder())
                            ? Problem.UNAVAILABLE.error(
                                    "chunk " + chunk.key()
                                            + " was archived from another host but is not visible here. Every host must mount the same archive.")
                            : Problem.INCOMPLETE.error("the archive lacks chunk " + chunk.key()
                                    + ", which this version of " + table.name() + " builds on");
                }
            });
        }
        archive.file(manifest);
    }
}
