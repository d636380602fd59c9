package duet.archive.host;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Chunk;
import duet.model.DuetException;
import duet.model.InstallationId;
import duet.model.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** An agent's archives. Each stays open once it has been used, since a client and its keys take long to set up. */
public final class OpenArchives {
    private final ArchiveLocations locations;
    private final InstallationId identity;
    private final Map<String, Archive> open = new ConcurrentHashMap<>();
    private final Set<String> checked = ConcurrentHashMap.newKeySet();

    public OpenArchives(ArchiveLocations locations, InstallationId identity) {
        this.identity = identity;
        this.locations = locations;
    }

    /** For a restore, which has checked the archive already. */
    public InputStream open(String name, Chunk chunk) throws IOException {
        return get(name).open(ArchiveLayout.keyOf(chunk));
    }

    Archive get(String name) {
        return open.computeIfAbsent(name, key -> new Archive(locations.get(name)));
    }

    /** Looks for the marker every time: a mount can go away and leave an empty folder that would take files. */
    @CanIgnoreReturnValue
    <T> T write(String name, Archive.Work<T> work) {
        Archive archive = get(name);
        try {
            Marker.admit(archive.plain(), archive.location(), identity);
            if (!checked.contains(name)) {
                archive.check();
                archive.noteKey();
                checked.add(name);
            }
            return work.on(archive);
        } catch (IOException e) {
            throw archive.location().failure("write to", e);
        } catch (UncheckedIOException e) {
            throw archive.location().failure("write to", requireNonNull(e.getCause()));
        } catch (DuetException e) {
            // Versions wait for the right key file as they would for a mount.
            throw e.problem() == Problem.USAGE ? Problem.UNAVAILABLE.error(e.getMessage(), e) : e;
        }
    }

    void change(String name, SideBySide.Step<Archive> work) {
        write(name, archive -> {
            work.on(archive);
            return archive;
        });
    }
}
