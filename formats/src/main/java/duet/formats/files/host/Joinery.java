package duet.formats.files.host;

import com.google.common.io.MoreFiles;
import duet.model.Json;
import duet.model.Problem;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotLinkException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A folder of joined files, with a record of the links to them. The record is written first, so no link can be forgotten. */
final class Joinery implements Closeable {
    private static final String RECORD = "links.json";
    private static final Pattern NAME = Pattern.compile("(\\d{1,10})-.*");

    private final Path folder;
    private boolean closed;

    private Joinery(Path folder) {
        this.folder = folder;
    }

    static Joinery create(Path parent, String name) throws IOException {
        return new Joinery(
                Files.createDirectory(parent.resolve(ProcessHandle.current().pid() + "-" + name)));
    }

    /** Removes what agents that are dead have left. A command's agent shares the folder with the controller's. */
    static void removeOrphans(Path parent) throws IOException {
        for (Path folder : MoreFiles.listFiles(parent)) {
            Matcher name = NAME.matcher(folder.getFileName().toString());
            if (name.matches()
                    && ProcessHandle.of(Long.parseLong(name.group(1))).isEmpty()) {
                new Joinery(folder).close();
            }
        }
    }

    synchronized OutputStream append(String file) throws IOException {
        requireOpen();
        return Files.newOutputStream(folder.resolve(file), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    /** Takes each link with the name of its file. None replaces anything. */
    synchronized void link(Map<Path, String> links) throws IOException {
        requireOpen();
        Path draft = Files.writeString(
                folder.resolve(RECORD + ".part"),
                Json.write(links.keySet().stream().map(Path::toString).toList()));
        Files.move(draft, folder.resolve(RECORD), StandardCopyOption.ATOMIC_MOVE);
        for (Map.Entry<Path, String> link : links.entrySet()) {
            Files.createSymbolicLink(link.getKey(), folder.resolve(link.getValue()));
        }
    }

    /** The server may have removed a link, and given its name to another table. */
    @Override
    public synchronized void close() throws IOException {
        closed = true;
        try {
            if (Files.size(folder.resolve(RECORD)) > 0) {
                for (String link : Json.read(Files.readString(folder.resolve(RECORD)), String[].class)) {
                    unlink(Path.of(link));
                }
            }
        } catch (NoSuchFileException e) {
            // Nothing was linked.
        }
        for (File file : com.google.common.io.Files.fileTraverser().depthFirstPostOrder(folder.toFile())) {
            Files.deleteIfExists(file.toPath());
        }
    }

    private void unlink(Path link) throws IOException {
        try {
            if (Files.readSymbolicLink(link).startsWith(folder)) {
                Files.delete(link);
            }
        } catch (NoSuchFileException | NotLinkException e) {
            // It is no longer ours.
        }
    }

    private void requireOpen() {
        if (closed) {
            throw Problem.UNAVAILABLE.error("the job has ended");
        }
    }
}
