package duet.config;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Maps;
import duet.archive.host.ArchiveLocation;
import duet.archive.host.ArchiveLocations;
import duet.archive.host.Retention;
import duet.archive.host.store.Bucket;
import duet.archive.host.store.HdfsFolder;
import duet.model.Shipping;
import java.net.URI;
import java.net.URL;
import java.time.LocalTime;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the archives. */
final class ArchivesConfig {
    private static final Value<String> URL =
            Value.matching("an address such as https://host:9000", "https?://[\\w.:\\[\\]-]+(/[\\w.-]+)*/?");
    private static final Value<String> S3 =
            Value.matching("a place such as s3://bucket/folder", "s3://[a-z0-9][a-z0-9.-]{1,62}(/\\w[\\w.-]*)*/?");
    private static final Value<Integer> COUNT = Value.number(0, 10_000);

    private ArchivesConfig() {}

    static ArchiveLocations read(Section all, Set<String> sites) {
        return new ArchiveLocations(Maps.toMap(all.names(Value.NAME), name -> {
            if (sites.contains(name)) {
                throw all.error(name, "expected a name that no site has");
            }
            return all.section(name, ArchivesConfig::readArchive);
        }));
    }

    private static ArchiveLocation readArchive(Section archive) {
        Optional<String> directory = archive.optional("directory", Value.REMOTE_PATH);
        Optional<Bucket> s3 = archive.optionalSection("s3", ArchivesConfig::readBucket);
        Optional<HdfsFolder> hdfs = archive.optionalSection("hdfs", ArchivesConfig::readHdfs);
        if (Stream.of(directory, s3, hdfs).filter(Optional::isPresent).count() != 1) {
            throw archive.error("directory", "expected exactly one of directory, s3 and hdfs");
        }
        Optional<LocalTime> pointAt = archive.get("point_at", Value.TIME.orNever(), Optional.of(LocalTime.of(6, 0)));
        return new ArchiveLocation(
                directory.orElse(null),
                s3.orElse(null),
                hdfs.orElse(null),
                archive.secret("key").orElse(null),
                archive.optionalSection("keep", ArchivesConfig::readRetention).orElse(Retention.FOR_EVER),
                pointAt.orElse(null),
                archive.get("format", Value.FORMAT, Shipping.AUTO));
    }

    private static Bucket readBucket(Section s3) {
        String place = withoutSlash(s3.require("url", S3)).substring("s3://".length()) + "/";
        int slash = place.indexOf('/');
        return new Bucket(
                place.substring(0, slash),
                place.substring(slash + 1),
                s3.require("region", Value.NAME),
                s3.optional("endpoint", URL).map(URI::create).orElse(null),
                s3.require("access_key", Value.TEXT),
                s3.secret("secret_key")
                        .orElseThrow(() -> s3.error("secret_key_file", "expected this key or secret_key_env")));
    }

    private static HdfsFolder readHdfs(Section hdfs) {
        List<URI> nameNodes = hdfs.list("namenodes", URL).stream()
                .map(url -> URI.create(withoutSlash(url)))
                .toList();
        if (nameNodes.isEmpty()) {
            throw hdfs.error("namenodes", "expected a list such as [http://namenode:9870]");
        }
        return new HdfsFolder(
                nameNodes,
                withoutSlash(hdfs.require("path", Value.REMOTE_PATH)),
                hdfs.require("user", Value.TEXT),
                hdfs.secret("token").orElse(null));
    }

    private static Retention readRetention(Section keep) {
        return new Retention(
                keep.require("everything_for", Value.DURATION),
                keep.get("daily", COUNT, 0),
                keep.get("weekly", COUNT, 0),
                keep.get("monthly", COUNT, 0),
                keep.get("grace", Value.DURATION, Retention.FOR_EVER.grace()));
    }

    private static String withoutSlash(String text) {
        return CharMatcher.is('/').trimTrailingFrom(text);
    }
}
