package duet.model;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** Keeps immutable files by key. Keys are made by Duet and use "/" between folders. */
public interface Store extends Closeable {
    /** Writes a file's content, once. */
    @FunctionalInterface
    interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    /** A stored file. */
    record Entry(String key, long bytes) {}

    /** The file appears whole and durable, or not at all. It replaces any other of that key. */
    void put(String key, Content content) throws IOException;

    /** Throws {@link NoSuchFileException} if there is no such file. */
    InputStream get(String key) throws IOException;

    OptionalLong size(String key) throws IOException;

    /** Visits every file below a folder, in no particular order. */
    void list(String folder, Consumer<Entry> visitor) throws IOException;

    /** Does nothing if there is no such file. */
    void delete(String key) throws IOException;

    @Override
    default void close() throws IOException {}
}
