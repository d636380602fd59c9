package duet.archive.host.store;

import static java.util.Objects.requireNonNull;

import duet.model.JobId;
import duet.model.Store;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;

/** A directory or a network mount. Its owner's group may read it, so that operators can list it. */
public final class DirectoryStore implements Store {
    private static final Set<PosixFilePermission> FILE_MODE = PosixFilePermissions.fromString("rw-r-----");
    private static final Set<PosixFilePermission> FOLDER_MODE = PosixFilePermissions.fromString("rwxr-x---");

    private final Path root;

    public DirectoryStore(Path root) {
        this.root = root;
    }

    @Override
    public void put(String key, Content content) throws IOException {
        Path path = resolve(key);
        Path folder = requireNonNull(path.getParent());
        makeFolder(folder);
        Path unfinished = folder.resolve(path.getFileName() + "." + JobId.random() + ".part");
        try {
            try (FileChannel file =
                    FileChannel.open(unfinished, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                Files.setPosixFilePermissions(unfinished, FILE_MODE);
                content.writeTo(Channels.newOutputStream(file));
                if (file.size() > 0) {
                    file.force(true);
                }
            }
            Files.move(unfinished, path, StandardCopyOption.ATOMIC_MOVE);
            sync(folder);
        } catch (IOException | RuntimeException e) {
            Files.deleteIfExists(unfinished);
            throw e;
        }
    }

    @Override
    public InputStream get(String key) throws IOException {
        return Files.newInputStream(resolve(key));
    }

    @Override
    public OptionalLong size(String key) throws IOException {
        try {
            return OptionalLong.of(Files.size(resolve(key)));
        } catch (NoSuchFileException e) {
            return OptionalLong.empty();
        }
    }

    @Override
    public void list(String folder, Consumer<Entry> visitor) throws IOException {
        Files.walkFileTree(resolve(folder), new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                visitor.accept(new Entry(root.relativize(file).toString(), attributes.size()));
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                if (failure instanceof NoSuchFileException) {
                    return FileVisitResult.CONTINUE;
                }
                throw failure;
            }
        });
    }

    @Override
    public void delete(String key) throws IOException {
        Path path = resolve(key);
        Files.deleteIfExists(path);
        if (Keys.hasOwnFolder(key)) {
            // Fails, as it should, unless that was the last file.
            requireNonNull(path.getParent()).toFile().delete();
        }
    }

    private Path resolve(String key) {
        return root.resolve(Keys.check(key));
    }

    private static void makeFolder(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            Path parent = requireNonNull(folder.getParent());
            makeFolder(parent);
            Files.setPosixFilePermissions(Files.createDirectories(folder), FOLDER_MODE);
            sync(parent);
        }
    }

    private static void sync(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder)) {
            channel.force(true);
        }
    }
}
