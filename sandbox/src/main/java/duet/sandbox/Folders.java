package duet.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.io.MoreFiles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.DuetException;
import duet.model.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/** Private folders and files that belong to the servers' user. */
final class Folders {
    private Folders() {}

    /** Takes a new or empty folder for a sandbox, and returns its real path. */
    static Path claim(Path dir) {
        if (CharMatcher.javaIsoControl().matchesAnyOf(dir.toString())) {
            throw Problem.USAGE.error("A sandbox's folder cannot have control characters in its name.");
        }
        String[] entries = dir.toFile().list();
        if (Files.exists(dir) && (entries == null || entries.length > 0)) {
            throw Problem.USAGE.error(dir + " is not an empty folder. A sandbox needs a new or empty one.");
        }
        try {
            Path real = Files.createDirectories(dir).toRealPath();
            Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rwxr-xr-x"));
            Account.mustReach(real);
            return real;
        } catch (IOException e) {
            throw Problem.USAGE.error("cannot use " + dir + " for a sandbox: " + e, e);
        }
    }

    @CanIgnoreReturnValue
    static Path create(Path folder) {
        try {
            Account.give(Files.createDirectory(folder, mode("rwx------")));
            return folder;
        } catch (IOException e) {
            throw failed("create", folder, e);
        }
    }

    /** Adds to a file, which is created if need be. */
    @CanIgnoreReturnValue
    static Path append(Path file, String text) {
        try {
            if (!Files.exists(file)) {
                Account.give(Files.createFile(file, mode("rw-------")));
            }
            return Files.writeString(file, text, StandardOpenOption.APPEND, LinkOption.NOFOLLOW_LINKS);
        } catch (IOException e) {
            throw failed("write", file, e);
        }
    }

    static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw failed("read", file, e);
        }
    }

    static void copy(Path from, Path to) {
        Tools.run(List.of("cp", "-a", "--reflink=auto", from.toString(), to.toString()));
    }

    static void delete(Path path) {
        try {
            if (Files.exists(path)) {
                MoreFiles.deleteRecursively(path);
            }
        } catch (IOException e) {
            throw failed("delete", path, e);
        }
    }

    private static FileAttribute<?> mode(String permissions) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
    }

    private static DuetException failed(String verb, Path path, IOException cause) {
        return Problem.FAILED.error("cannot " + verb + " " + path + ": " + cause, cause);
    }
}
