package duet.archive.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;

import com.google.common.hash.Hashing;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.TableName;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An empty file whose key says that a version holds or drops a table. With these, finding one table's versions costs the
 * same however many the archive has.
 *
 * @param table a hash of its name
 */
public record IndexEntry(String table, Instant snapshotAt, Folder version, boolean dropped) {
    /** By time first, since a warehouse that was rebuilt numbers its epochs from 1 again. */
    public static final Comparator<IndexEntry> OLDEST_FIRST = comparing(IndexEntry::snapshotAt)
            .thenComparing(entry -> entry.version().version());

    private static final Pattern KEY = Pattern.compile(ArchiveLayout.TABLES + "/([0-9a-f]{32})/("
            + ArchiveLayout.TIME_PATTERN + ")_(" + ArchiveLayout.FOLDER_PATTERN + ")(_dropped)?");

    public static List<IndexEntry> of(Manifest version) {
        Instant time = version.source().snapshotAt().truncatedTo(ChronoUnit.MICROS);
        return Stream.concat(
                        version.tables().stream()
                                .map(table -> new IndexEntry(hashOf(table.name()), time, version.folder(), false)),
                        version.drops().stream()
                                .map(drop -> new IndexEntry(hashOf(drop.table()), time, version.folder(), true)))
                .toList();
    }

    public static String hashOf(TableName table) {
        return Hashing.sha256().hashString(table.toString(), UTF_8).toString().substring(0, 32);
    }

    static Optional<IndexEntry> parse(String key) {
        Matcher parts = KEY.matcher(key);
        return parts.matches()
                ? Optional.of(new IndexEntry(
                        parts.group(1),
                        ArchiveLayout.TIME.parse(parts.group(2), Instant::from),
                        Folder.parse(parts.group(3)),
                        parts.group(4) != null))
                : Optional.empty();
    }

    public String key() {
        return ArchiveLayout.TABLES + "/" + table + "/" + ArchiveLayout.TIME.format(snapshotAt) + "_" + version
                + (dropped ? "_dropped" : "");
    }
}
