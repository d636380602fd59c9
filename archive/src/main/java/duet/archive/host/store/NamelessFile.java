package duet.archive.host.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;

/** Shows bytes to code that reads only files. The file is in no folder, so a process that is killed leaves no key. */
record NamelessFile(FileChannel channel, Path path) implements Closeable {
    static NamelessFile of(byte[] content) throws IOException {
        Path name = Files.createTempFile("duet", null).toRealPath();
        FileChannel channel = FileChannel.open(name, StandardOpenOption.WRITE);
        try {
            Path path = descriptorOf(name);
            Files.delete(name);
            Files.write(path, content, StandardOpenOption.WRITE);
            // Descriptors are used again, and the JDK keeps each keytab that it has read by its path and time.
            Files.setLastModifiedTime(path, FileTime.from(Instant.ofEpochSecond(Arrays.hashCode(content) >>> 1)));
            return new NamelessFile(channel, path);
        } catch (IOException e) {
            channel.close();
            Files.deleteIfExists(name);
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private static Path descriptorOf(Path file) throws IOException {
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path descriptor : descriptors) {
                try {
                    if (Files.readSymbolicLink(descriptor).equals(file)) {
                        return descriptor;
                    }
                } catch (NoSuchFileException closed) {
                    // It was another thread's.
                }
            }
        }
        throw new IOException("/proc/self/fd does not show " + file);
    }
}
