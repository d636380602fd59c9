package duet.archive;

import static java.util.Comparator.comparing;

import duet.archive.host.ArchiveLayout;
import duet.archive.host.ArchiveLocation;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.Store;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads an archive's manifests. */
public final class ArchiveCatalog {
    private ArchiveCatalog() {}

    /** Visits every version, oldest first, holding one manifest at a time. Returns a message for each unreadable one. */
    public static List<String> forEach(ArchiveLocation location, Consumer<Manifest> visitor) {
        try (Store store = location.open()) {
            ArchiveLayout.requireMarker(store, location);
            List<String> damaged = new ArrayList<>();
            for (Folder version : versions(store)) {
                try (InputStream in = store.get(ArchiveLayout.manifestOf(version))) {
                    visitor.accept(Manifest.read(in));
                } catch (DuetException e) {
                    damaged.add(ArchiveLayout.manifestOf(version) + ": " + e.getMessage());
                }
            }
            return damaged;
        } catch (IOException e) {
            throw Problem.UNAVAILABLE.error("cannot read the archive at " + location + ": " + e, e);
        }
    }

    private static List<Folder> versions(Store store) throws IOException {
        Pattern key = Pattern.compile(ArchiveLayout.MANIFESTS + "/(\\d+\\.\\d+-[0-9a-f]{16})\\.json");
        List<Folder> versions = new ArrayList<>();
        store.list(ArchiveLayout.MANIFESTS, entry -> {
            Matcher name = key.matcher(entry.key());
            if (name.matches()) {
                versions.add(Folder.parse(name.group(1)));
            }
        });
        versions.sort(comparing(Folder::version));
        return versions;
    }
}
