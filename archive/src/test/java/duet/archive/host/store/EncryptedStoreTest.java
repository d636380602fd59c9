package duet.archive.host.store;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duet.model.Secret;
import duet.model.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EncryptedStoreTest extends StoreContract {
    private static final Secret KEYS = Keyring.withNewKey(Optional.empty());

    @TempDir
    Path root;

    @Override
    Store store() {
        return new EncryptedStore(new DirectoryStore(root), Keyring.parse(KEYS));
    }

    @Test
    void aFileThatWasCutShortOrMovedIsDamaged() throws IOException {
        store().put("a", out -> out.write(new byte[200_000]));
        Files.copy(root.resolve("a"), root.resolve("b"));
        Files.write(root.resolve("a"), Arrays.copyOf(Files.readAllBytes(root.resolve("a")), 2 * Keyring.SEGMENT_BYTES));
        assertThatThrownBy(() -> read("a")).hasMessageContaining("cannot be decrypted");
        assertThatThrownBy(() -> read("b")).hasMessageContaining("cannot be decrypted");
    }
}
