package duet.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Maps;
import duet.archive.host.ArchiveLocation;
import duet.archive.host.ArchiveLocations;
import duet.archive.host.Retention;
import duet.archive.host.store.Bucket;
import duet.archive.host.store.HdfsFolder;
import duet.archive.host.store.Kerberos;
import duet.model.Secret;
import duet.model.Shipping;
import java.net.URI;
import java.time.LocalTime;
import java.util.Base64;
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
    private static final Value<String> PRINCIPAL =
            Value.matching("a principal such as duet@EXAMPLE.COM", "[^\\s@]+@[^\\s@]+");
    private static final Value<Integer> COUNT = Value.number(0, 10_000);
    private static final byte KEYTAB_MARK = 5;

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
        boolean fromHosts =
                s3.get("credentials", Value.oneOf(List.of("key", "sdk")), "key").equals("sdk");
        Optional<String> profile = s3.optional("profile", Value.TEXT);
        if (profile.isPresent() && !fromHosts) {
            throw s3.error("profile", "expected this key only with credentials: sdk");
        }
        if (fromHosts
                && (s3.optional("access_key", Value.TEXT).isPresent()
                        || s3.secret("secret_key").isPresent())) {
            throw s3.error("credentials", "expected sdk or an access key, not both");
        }
        return new Bucket(
                place.substring(0, slash),
                place.substring(slash + 1),
                s3.require("region", Value.NAME),
                s3.optional("endpoint", URL).map(URI::create).orElse(null),
                fromHosts ? null : readAccessKey(s3),
                profile.orElse(null));
    }

    private static Bucket.AccessKey readAccessKey(Section s3) {
        return new Bucket.AccessKey(
                s3.optional("access_key", Value.TEXT)
                        .orElseThrow(() -> s3.error("access_key", "expected this key, or credentials: sdk")),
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
        Optional<String> user = hdfs.optional("user", Value.TEXT);
        Optional<Secret> token = hdfs.secret("token");
        Optional<Kerberos> kerberos = hdfs.optionalSection("kerberos", ArchivesConfig::readKerberos);
        if (kerberos.isPresent() && (user.isPresent() || token.isPresent())) {
            throw hdfs.error(
                    "kerberos", "expected no user and no token beside this key: the principal says who Duet is");
        }
        if (Stream.of(user, token, kerberos).allMatch(Optional::isEmpty)) {
            throw hdfs.error("user", "expected this key, kerberos or token_file");
        }
        return new HdfsFolder(
                nameNodes,
                withoutSlash(hdfs.require("path", Value.REMOTE_PATH)),
                user.orElse(null),
                token.orElse(null),
                kerberos.orElse(null));
    }

    private static Kerberos readKerberos(Section kerberos) {
        String principal = kerberos.require("principal", PRINCIPAL);
        byte[] keytab =
                kerberos.bytes("keytab_file").orElseThrow(() -> kerberos.error("keytab_file", "expected this key"));
        if (keytab.length > 0 && keytab[0] != KEYTAB_MARK) {
            throw kerberos.error("keytab_file", "expected a keytab, as kadmin or ktutil writes it");
        }
        return new Kerberos(
                principal,
                new Secret(Base64.getEncoder().encodeToString(keytab)),
                kerberos.bytes("config_file")
                        .map(text -> new String(text, UTF_8))
                        .orElse(null));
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
