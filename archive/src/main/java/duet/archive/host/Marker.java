package duet.archive.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import duet.model.Json;
import duet.model.Problem;
import duet.model.Store;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;

/** The file that makes a place an archive. It is never encrypted. */
record Marker(int format, boolean encrypted) {
    private static final int MOST_BYTES = 1 << 12;

    /** Throws unless the place is an archive that this configuration can work with. */
    static void check(Store plain, ArchiveLocation location) throws IOException {
        Marker found;
        try (InputStream in = plain.get(ArchiveLayout.MARKER)) {
            found = Json.read(new String(in.readNBytes(MOST_BYTES), UTF_8), Marker.class);
        } catch (NoSuchFileException e) {
            throw Problem.UNAVAILABLE.error(
                    location + " has no " + ArchiveLayout.MARKER
                            + ". Mount the archive there or, for a new one, run: duet init",
                    e);
        }
        if (found.format != 1) {
            throw Problem.USAGE.error("the archive at " + location + " has format " + found.format
                    + ", and this release of Duet reads " + 1);
        }
        if (found.encrypted != location.isEncrypted()) {
            throw Problem.USAGE.error("the archive at " + location
                    + (found.encrypted
                            ? " is encrypted, and its configuration has no key_file"
                            : " was made without encryption. Give the key_file to a new archive."));
        }
    }

    static void writeUnlessPresent(Store plain, ArchiveLocation location) throws IOException {
        if (plain.size(ArchiveLayout.MARKER).isEmpty()) {
            plain.put(
                    ArchiveLayout.MARKER,
                    out -> out.write(
                            Json.write(new Marker(1, location.isEncrypted())).getBytes(UTF_8)));
        }
    }
}
