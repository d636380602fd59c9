package duet.archive.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.InstallationId;
import duet.model.Json;
import duet.model.Problem;
import duet.model.Store;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The file that makes a place an archive. It is never encrypted.
 *
 * @param installation absent in format 1, which is otherwise the same, and in a decrypted copy
 */
record Marker(int format, boolean encrypted, @Nullable InstallationId installation) {
    private static final int FORMAT = 2;
    private static final int MOST_BYTES = 1 << 16;

    /** Empty if the place is no archive. Throws if it is one that this configuration cannot work with. */
    static Optional<Marker> find(Store plain, ArchiveLocation location) throws IOException {
        String text;
        try (InputStream in = plain.get(ArchiveLayout.MARKER)) {
            text = new String(in.readNBytes(MOST_BYTES), UTF_8);
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
        // The number first: a later format may have other keys.
        int format = Json.read(text, JsonNode.class).path("format").asInt();
        if (format < 1 || format > FORMAT) {
            throw Problem.USAGE.error("the archive at " + location + " has format " + format
                    + ", and this release of Duet reads 1 to " + FORMAT);
        }
        Marker found = Json.read(text, Marker.class);
        if (found.encrypted != location.isEncrypted()) {
            throw Problem.USAGE.error("the archive at " + location
                    + (found.encrypted
                            ? " is encrypted, and its configuration has no key_file"
                            : " was made without encryption. Give the key_file to a new archive."));
        }
        return Optional.of(found);
    }

    @CanIgnoreReturnValue
    static Marker check(Store plain, ArchiveLocation location) throws IOException {
        return find(plain, location)
                .orElseThrow(() -> Problem.UNAVAILABLE.error(location + " has no " + ArchiveLayout.MARKER
                        + ". Mount the archive there or, for a new one, run: duet init"));
    }

    /** Makes the place an archive of this owner. Without an id, the owner that it has stays. */
    static void write(Store plain, ArchiveLocation location, InstallationId owner) throws IOException {
        Optional<Marker> found = find(plain, location);
        if (found.isEmpty() || (owner.id() != null && !found.get().owner().equals(owner))) {
            Marker marker = new Marker(FORMAT, location.isEncrypted(), owner.id() == null ? null : owner);
            plain.put(ArchiveLayout.MARKER, out -> out.write(Json.write(marker).getBytes(UTF_8)));
        }
    }

    /** Throws unless the writer may change the archive. One that is nobody's becomes the writer's. */
    static void admit(Store plain, ArchiveLocation location, InstallationId writer) throws IOException {
        InstallationId owner = check(plain, location).owner();
        writer.require(owner, "the archive at " + location);
        if (owner.id() == null && writer.id() != null) {
            write(plain, location, writer);
        }
    }

    InstallationId owner() {
        return requireNonNullElse(installation, InstallationId.UNKNOWN);
    }
}
