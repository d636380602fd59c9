package duet.archive.host.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import duet.model.Problem;
import duet.model.Store;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.GeneralSecurityException;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Encrypts another store's files. Each is bound to its key, so one file cannot be passed off as another. */
public final class EncryptedStore implements Store {
    private final Store store;
    private final Keyring keys;

    public EncryptedStore(Store store, Keyring keys) {
        this.store = store;
        this.keys = keys;
    }

    @Override
    public void put(String key, Content content) throws IOException {
        store.put(key, out -> {
            try {
                OutputStream plain = keys.cipher().newEncryptingStream(new KeptOpen(out), key.getBytes(UTF_8));
                content.writeTo(plain);
                plain.close();
            } catch (GeneralSecurityException e) {
                throw new IOException(e);
            }
        });
    }

    @Override
    public InputStream get(String key) throws IOException {
        Ciphertext stored = new Ciphertext(store.get(key));
        try {
            return new Plaintext(key, stored, keys.cipher().newDecryptingStream(stored, key.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            stored.close();
            throw new IOException(e);
        }
    }

    @Override
    public OptionalLong size(String key) throws IOException {
        return store.size(key).stream().map(EncryptedStore::plainBytes).findFirst();
    }

    @Override
    public void list(String folder, Consumer<Entry> visitor) throws IOException {
        store.list(folder, entry -> visitor.accept(new Entry(entry.key(), plainBytes(entry.bytes()))));
    }

    @Override
    public void delete(String key) throws IOException {
        store.delete(key);
    }

    @Override
    public void close() throws IOException {
        store.close();
    }

    private static long plainBytes(long stored) {
        long segments = (stored + Keyring.SEGMENT_BYTES - 1) / Keyring.SEGMENT_BYTES;
        return Math.max(0, stored - Keyring.HEADER_BYTES - segments * Keyring.TAG_BYTES);
    }

    /** Tink writes the last segment on closing, but the store closes its own stream. */
    private static final class KeptOpen extends FilterOutputStream {
        KeptOpen(OutputStream out) {
            super(out);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            out.write(bytes, offset, length);
        }

        @Override
        public void close() {}
    }

    /** Remembers the store's own failure, which Tink would report just like damage. */
    private static final class Ciphertext extends FilterInputStream {
        private @Nullable IOException failure;

        Ciphertext(InputStream in) {
            super(in);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            try {
                return in.read(bytes, offset, length);
            } catch (IOException e) {
                failure = e;
                throw e;
            }
        }

        @Override
        public boolean markSupported() {
            return false;
        }
    }

    private static final class Plaintext extends FilterInputStream {
        private final String key;
        private final Ciphertext stored;

        Plaintext(String key, Ciphertext stored, InputStream in) {
            super(in);
            this.key = key;
            this.stored = stored;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            try {
                return in.read(bytes, offset, length);
            } catch (IOException e) {
                if (stored.failure != null) {
                    throw stored.failure;
                }
                throw Problem.DAMAGED.error(key + " cannot be decrypted: it has been changed or cut short", e);
            }
        }
    }
}
