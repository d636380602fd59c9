package duet.archive.host.store;

import duet.model.Store;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class DirectoryStoreTest extends StoreContract {
    @TempDir
    Path root;

    @Override
    Store store() {
        return new DirectoryStore(root);
    }
}
