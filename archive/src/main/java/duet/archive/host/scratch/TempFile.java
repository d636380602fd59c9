package duet.archive.host.scratch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.AbstractIterator;
import duet.model.Units;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Iterator;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** Texts in a file that loses its name as it is opened, so that nothing is left even of a process that is killed. */
public final class TempFile implements Closeable {
    private static final long LEAST_FREE_BYTES = 256 << 20;
    private static final int END = -1;

    private final Path folder;
    private final FileChannel file;

    public TempFile(Path folder) {
        this.folder = folder;
        try {
            file = FileChannel.open(
                    Files.createTempFile(folder, "duet", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** An agent's is in its spool. */
    public static Path usualFolder() {
        return Path.of(System.getProperty("java.io.tmpdir"));
    }

    /** Returns what reads them back, any number of times. They are compressed, and so have a checksum too. */
    public synchronized Iterable<String> append(Iterator<String> texts) {
        Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        try {
            long start = file.position();
            try (DataOutputStream out = new DataOutputStream(
                    new BufferedOutputStream(new DeflaterOutputStream(new Tail(), deflater, 1 << 15)))) {
                while (texts.hasNext()) {
                    byte[] text = texts.next().getBytes(UTF_8);
                    out.writeInt(text.length);
                    out.write(text);
                }
                out.writeInt(END);
            }
            return () -> new Texts(start);
        } catch (IOException e) {
            throw failure(e);
        } finally {
            deflater.end();
        }
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Not a DuetException, which readers of an archive take for its damage. */
    private UncheckedIOException failure(IOException cause) {
        return new UncheckedIOException(new IOException(
                "temporary files in " + folder.toAbsolutePath().normalize() + " failed: " + cause, cause));
    }

    private final class Tail extends OutputStream {
        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            if (folder.toFile().getUsableSpace() < LEAST_FREE_BYTES) {
                throw new IOException("less than " + Units.bytes(LEAST_FREE_BYTES) + " is free");
            }
            Channels.newOutputStream(file).write(bytes, offset, length);
        }
    }

    private final class Reading extends InputStream {
        private long position;

        Reading(long start) {
            position = start;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            int count = file.read(ByteBuffer.wrap(bytes, offset, length), position);
            position += Math.max(0, count);
            return count;
        }
    }

    private final class Texts extends AbstractIterator<String> {
        private final Inflater inflater = new Inflater();
        private final DataInputStream in;

        Texts(long start) {
            in = new DataInputStream(
                    new BufferedInputStream(new InflaterInputStream(new Reading(start), inflater, 1 << 12)));
        }

        @Override
        protected @Nullable String computeNext() {
            try {
                int length = in.readInt();
                if (length != END) {
                    return new String(in.readNBytes(length), UTF_8);
                }
                in.transferTo(OutputStream.nullOutputStream());
                inflater.end();
                return endOfData();
            } catch (IOException e) {
                throw failure(e);
            }
        }
    }
}
