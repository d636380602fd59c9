package duet.archive.host;

import duet.model.Store;
import java.nio.file.Path;

/** Where an archive is. */
public record ArchiveLocation(String directory) {
    public Store open() {
        return new DirectoryStore(Path.of(directory));
    }

    @Override
    public String toString() {
        return directory;
    }
}
