package duet.model;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.regex.Pattern;

/**
 * Whole rows of COPY data in one zstd frame, or a portion of an append-optimized table's files. Immutable.
 *
 * @param bytes the size of the compressed file
 * @param sha256 the checksum of the compressed file
 */
public record Chunk(Folder folder, String file, long rows, long rawBytes, long bytes, String sha256) {
    private static final Pattern FILE = Pattern.compile("[0-9a-z-]{1,60}\\.(zst|ao)");

    public Chunk {
        requireNonNull(folder, "folder");
        requireNonNull(sha256, "sha256");
        checkFile(file);
    }

    /** Where a spool or an archive keeps the chunk of this name. No name can lead out of the folder. */
    public static String key(Folder folder, String file) {
        checkFile(file);
        return folder + "/" + file;
    }

    public static boolean isChunk(String key) {
        return FILE.matcher(key.substring(key.lastIndexOf('/') + 1)).matches();
    }

    public String key() {
        return key(folder, file);
    }

    /** Throws unless what was read is this chunk. */
    public void check(long foundBytes, HashCode foundSha256, String where) {
        if (foundBytes != bytes) {
            throw Problem.DAMAGED.error(
                    "chunk " + key() + " " + where + " has " + foundBytes + " bytes, the manifest says " + bytes);
        }
        if (!foundSha256.toString().equals(sha256)) {
            throw Problem.DAMAGED.error(
                    "chunk " + key() + " " + where + " has checksum " + foundSha256 + ", the manifest says " + sha256);
        }
    }

    /** Copies this chunk from a stream that may hold more, and throws afterwards if it was not whole. */
    public void copy(InputStream from, OutputStream to, String where) throws IOException {
        Hasher hasher = Hashing.sha256().newHasher();
        byte[] buffer = new byte[(int) Math.max(1, Math.min(bytes, 1 << 17))];
        long copied = 0;
        while (copied < bytes) {
            int count = from.read(buffer, 0, (int) Math.min(buffer.length, bytes - copied));
            if (count < 0) {
                break;
            }
            hasher.putBytes(buffer, 0, count);
            to.write(buffer, 0, count);
            copied += count;
        }
        check(copied, hasher.hash(), where);
    }

    private static void checkFile(String file) {
        if (!FILE.matcher(file).matches()) {
            throw Problem.DAMAGED.error("'" + Ascii.truncate(file, 80, "...") + "' is not the name of a chunk");
        }
    }
}
