package duet.archive.host;

import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.Problem;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import java.io.IOException;
import java.io.OutputStream;

/** Replaces an archive's damaged files with those of another archive, which may have another key or none. */
public final class Mender {
    /** Takes a version's manifest from the other archive, and each of its chunks that is not whole here. */
    public record MendVersion(String archive, String from, Folder version) implements Call.Order {}

    /** Takes one restore point or schema, by its key. */
    public record MendDated(String archive, String from, String key) implements Call.Order {}

    private Mender() {}

    static void serve(Handlers handlers, OpenArchives archives) {
        handlers.obey(
                MendVersion.class,
                order -> archives.change(
                        order.archive(), archive -> mend(archive, archives.get(order.from()), order.version())));
        handlers.obey(
                MendDated.class,
                order -> archives.change(order.archive(), archive -> {
                    Archive from = archives.get(order.from());
                    if (order.key().startsWith(ArchiveLayout.SCHEMAS)
                            && from.location().isEncrypted()
                            && !archive.location().isEncrypted()) {
                        throw Problem.REFUSED.error("the schema in " + order.from()
                                + " has password hashes, which are never stored unencrypted");
                    }
                    archive.put(order.key(), from.text(order.key()));
                }));
    }

    static void mend(Archive archive, Archive from, Folder version) throws IOException {
        // The other archive may have expired this version, and still have chunks that later ones share with it.
        Manifest manifest = from.files().size(ArchiveLayout.manifestOf(version)).isPresent()
                ? from.manifest(version)
                : archive.manifest(version);
        archive.walk().chunks(manifest.pieces(), chunk -> {
            try {
                archive.copy(chunk, OutputStream.nullOutputStream());
            } catch (DuetException damaged) {
                archive.files().put(ArchiveLayout.keyOf(chunk), out -> from.copy(chunk, out));
            }
        });
        archive.file(manifest);
    }
}
