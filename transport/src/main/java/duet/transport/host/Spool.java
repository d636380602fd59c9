package duet.transport.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import duet.model.Chunk;
import duet.model.DatabaseNames;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.Store;
import duet.model.Units;
import java.io.Closeable;
import java.io.File;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * This host's chunks and sealed manifests, within a quota and above a floor of free space. Files are not synced: each is
 * checked before it is used, and one that a crash damaged is made again.
 */
public final class Spool {
    private static final String MANIFEST = ".json";

    private final SpoolSettings settings;
    private final Path top;
    private final Path root;
    private final FileStore disk;
    private final AtomicLong used;
    private final AtomicLong reserved;

    /** Each host has a folder of its own, in case hosts share a file system. */
    public Spool(SpoolSettings settings, String host) throws IOException {
        this.settings = settings;
        used = new AtomicLong();
        reserved = new AtomicLong();
        top = privateFolder(Path.of(settings.path(), "host-" + host.replaceAll("[^\\w.-]", "_")));
        root = top;
        disk = Files.getFileStore(root);
        recount();
    }

    /** A further database's part of the host's spool. All parts share the quota. */
    public Spool(Spool whole, String database) throws IOException {
        settings = whole.settings;
        top = whole.top;
        disk = whole.disk;
        used = whole.used;
        reserved = whole.reserved;
        root = privateFolder(top.resolve(DatabaseNames.folder(database)));
    }

    static Path privateFolder(Path folder) throws IOException {
        return Files.setPosixFilePermissions(
                Files.createDirectories(folder), PosixFilePermissions.fromString("rwx------"));
    }

    /** A folder of this host's for files that are no chunks. Their room must be reserved. */
    public Path beside(String purpose) throws IOException {
        return privateFolder(top.resolveSibling(purpose + "-" + top.getFileName()));
    }

    /** Writes a chunk, which appears under its name only if the content was written without an error. */
    public void write(Folder folder, String file, Store.Content content) throws IOException {
        Path path = root.resolve(Chunk.key(folder, file));
        Files.createDirectories(root.resolve(folder.toString()));
        // A transfer that was given up may still be writing the same chunk.
        publish(path, "." + JobId.random() + ".part", content);
    }

    public boolean has(Chunk chunk) {
        return root.resolve(chunk.key()).toFile().length() == chunk.bytes();
    }

    /** Opens a chunk of the right size. */
    public InputStream open(Chunk chunk) throws IOException {
        Path path = root.resolve(chunk.key());
        if (!has(chunk)) {
            throw Problem.DAMAGED.error(
                    Files.exists(path)
                            ? "chunk " + path + " has " + Files.size(path) + " bytes, the manifest says "
                                    + chunk.bytes()
                            : "chunk " + path + " is missing");
        }
        return Files.newInputStream(path, LinkOption.NOFOLLOW_LINKS);
    }

    /** Copies a chunk and checks it. A damaged one is removed, so that the next transfer brings it again. */
    public void copy(Chunk chunk, OutputStream out) throws IOException {
        try (InputStream in = open(chunk)) {
            chunk.copy(in, out, "in " + root);
        } catch (DuetException e) {
            if (e.problem() == Problem.DAMAGED) {
                delete(root.resolve(chunk.key()));
            }
            throw e;
        }
    }

    public void seal(Folder folder, String manifest) throws IOException {
        publish(root.resolve(folder + MANIFEST), ".part", out -> out.write(manifest.getBytes(UTF_8)));
    }

    Manifest manifest(Folder folder) throws IOException {
        try (InputStream in = Files.newInputStream(root.resolve(folder + MANIFEST), LinkOption.NOFOLLOW_LINKS)) {
            return Manifest.read(in);
        } catch (NoSuchFileException e) {
            throw Problem.DAMAGED.error("the manifest of " + folder + " was never finished", e);
        }
    }

    /** The folders that have chunks here, or else those that have a manifest. */
    List<Folder> list(boolean manifests) throws IOException {
        Pattern names =
                Pattern.compile("(\\d+\\.\\d+-[0-9a-f]{16})" + (manifests ? Pattern.quote(MANIFEST) + ".*" : ""));
        try (Stream<Path> files = Files.list(root)) {
            return files.map(file -> names.matcher(file.getFileName().toString()))
                    .filter(Matcher::matches)
                    .map(name -> Folder.parse(name.group(1)))
                    .toList();
        }
    }

    void removeChunks(Folder folder) throws IOException {
        Path path = root.resolve(folder.toString());
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            for (Path file : MoreFiles.listFiles(path)) {
                delete(file);
            }
        }
        Files.deleteIfExists(path);
    }

    void removeManifest(Folder folder) throws IOException {
        delete(root.resolve(folder + MANIFEST));
        delete(root.resolve(folder + MANIFEST + ".part"));
    }

    long used() {
        return used.get();
    }

    /** The bytes that may still be written. */
    public long room() throws IOException {
        return Math.max(
                0,
                Math.min(settings.quota() - used.get(), disk.getUsableSpace() - settings.minFree()) - reserved.get());
    }

    /** Sets room aside until the result is closed, if that leaves so much to spare for chunks, which cannot do without. */
    public Optional<Closeable> reserve(long bytes, long spare) throws IOException {
        synchronized (used) {
            if (bytes + spare + (spare > 0 ? reserved.get() : 0) > room()) {
                return Optional.empty();
            }
            reserved.addAndGet(bytes);
            return Optional.of(() -> reserved.addAndGet(-bytes));
        }
    }

    void requireRoom(long bytes) throws IOException {
        if (bytes <= room()) {
            return;
        }
        throw Problem.SPOOL_FULL.error("the spool " + settings.path() + " is full: "
                + (used.get() + reserved.get() + bytes > settings.quota()
                        ? "it holds " + Units.bytes(used.get() + reserved.get()) + " and needs " + Units.bytes(bytes)
                                + " more, its quota is " + Units.bytes(settings.quota())
                        : "its disk has " + Units.bytes(disk.getUsableSpace()) + " free, and min_free is "
                                + Units.bytes(settings.minFree())));
    }

    /** Corrects the count for files that somebody else added or removed. */
    void recount() {
        long total = 0;
        for (File file : com.google.common.io.Files.fileTraverser().depthFirstPreOrder(top.toFile())) {
            total += file.isFile() ? file.length() : 0;
        }
        used.set(total);
    }

    private void publish(Path path, String suffix, Store.Content content) throws IOException {
        Path unfinished = path.resolveSibling(path.getFileName() + suffix);
        delete(unfinished);
        try {
            try (OutputStream out = new Counted(unfinished)) {
                content.writeTo(out);
            }
            delete(path);
            Files.move(unfinished, path, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException | RuntimeException e) {
            delete(unfinished);
            throw e;
        }
    }

    private void delete(Path path) throws IOException {
        long bytes = path.toFile().length();
        if (bytes > 0 ? Files.deleteIfExists(path) : path.toFile().delete()) {
            used.addAndGet(-bytes);
        }
    }

    private final class Counted extends FilterOutputStream {
        private final Path path;

        Counted(Path path) throws IOException {
            super(Files.newOutputStream(path, StandardOpenOption.CREATE_NEW));
            this.path = path;
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            synchronized (used) {
                requireRoom(length);
                used.addAndGet(length);
            }
            try {
                out.write(bytes, offset, length);
            } catch (IOException e) {
                used.addAndGet(-length);
                throw Problem.SPOOL_FULL.error("cannot write " + path + ": " + e.getMessage(), e);
            }
        }
    }
}
