package duet.archive.host;

import static java.util.Objects.requireNonNull;

import duet.archive.host.store.Bucket;
import duet.archive.host.store.DirectoryStore;
import duet.archive.host.store.HdfsFolder;
import duet.archive.host.store.HdfsStore;
import duet.archive.host.store.S3Store;
import duet.model.DatabaseNames;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Secret;
import duet.model.Shipping;
import duet.model.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalTime;
import org.jspecify.annotations.Nullable;

/**
 * Where an archive is, which is one of three places, and how it is kept.
 *
 * @param keys the content of the key file, if it is encrypted
 * @param pointAt the time of day of its restore points, if it gets any
 */
public record ArchiveLocation(
        @Nullable String directory,
        @Nullable Bucket s3,
        @Nullable HdfsFolder hdfs,
        @Nullable Secret keys,
        Retention retention,
        @Nullable LocalTime pointAt,
        Shipping format) {

    public static ArchiveLocation plain(Path directory) {
        return new ArchiveLocation(directory.toString(), null, null, null, Retention.FOR_EVER, null, Shipping.AUTO);
    }

    /** A further database has an archive of its own inside this one. */
    public ArchiveLocation of(String database) {
        String folder = DatabaseNames.folder(database);
        return new ArchiveLocation(
                directory == null ? null : Path.of(directory, folder).toString(),
                s3 == null ? null : s3.under(folder),
                hdfs == null ? null : hdfs.under(folder),
                keys,
                retention,
                pointAt,
                format);
    }

    public boolean isEncrypted() {
        return keys != null;
    }

    /** Says what could not be done, and where. */
    public DuetException failure(String verb, IOException cause) {
        return Problem.UNAVAILABLE.error("cannot " + verb + " the archive at " + this + ": " + cause, cause);
    }

    Store open() {
        if (s3 != null) {
            return new S3Store(s3);
        }
        return hdfs != null ? new HdfsStore(hdfs) : new DirectoryStore(Path.of(requireNonNull(directory)));
    }

    @Override
    public String toString() {
        return String.valueOf(s3 != null ? s3 : hdfs != null ? hdfs : directory);
    }
}
