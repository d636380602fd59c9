package duet.archive.host;

import static duet.archive.host.scratch.Coding.DIGITS;
import static duet.archive.host.scratch.Coding.number;
import static duet.archive.host.scratch.Coding.numberAt;

import duet.archive.host.scratch.Coding;
import duet.model.Chunk;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.Manifest;
import duet.model.Store;
import duet.model.VersionId;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;

/** The orders in which the things of an archive are sorted. No coding holds a table's name. */
public final class Orders {
    /** Oldest first. */
    public static final Coding<Folder> VERSIONS = Coding.of(Orders::spell, Orders::folderAtTheStartOf);

    /** One table after another, each from its newest entry back, in the reverse of {@link IndexEntry#OLDEST_FIRST}. */
    public static final Coding<IndexEntry> HISTORIES = Coding.<IndexEntry>of(
                    entry -> entry.table() + " " + spell(entry.snapshotAt()) + " " + spell(entry.version()) + " "
                            + entry.dropped(),
                    text -> {
                        List<String> words = words(text);
                        return entry(words.get(0), words.get(1), words.get(2), words.get(3));
                    })
            .reversed();

    /** As their {@link #VERSIONS}. */
    static final Coding<IndexEntry> ENTRIES = Coding.of(
            entry -> spell(entry.version()) + " " + spell(entry.snapshotAt()) + " " + entry.table() + " "
                    + entry.dropped(),
            text -> {
                List<String> words = words(text);
                return entry(words.get(2), words.get(1), words.get(0), words.get(3));
            });

    /** As the {@link #VERSIONS} that wrote them. Only what it takes to check a chunk's file is kept. */
    public static final Coding<Chunk> CHUNKS = Coding.of(
            chunk -> spell(chunk.folder()) + " " + chunk.file() + " " + chunk.bytes() + " " + chunk.sha256(), text -> {
                List<String> words = words(text);
                return new Chunk(
                        folderAtTheStartOf(text), words.get(1), 0, 0, Long.parseLong(words.get(2)), words.get(3));
            });

    /** As their keys. */
    static final Coding<Store.Entry> FILES = Coding.of(
            file -> file.key() + '\0' + number(file.bytes()),
            text -> new Store.Entry(
                    text.substring(0, text.length() - DIGITS - 1), numberAt(text, text.length() - DIGITS)));

    private Orders() {}

    /** Sorts as the version's index entries do, oldest first. */
    public static String rankOf(Manifest version) {
        return spell(version.source().snapshotAt().truncatedTo(ChronoUnit.MICROS)) + spell(version.folder());
    }

    private static String spell(Instant time) {
        return number(time.getEpochSecond()) + HexFormat.of().toHexDigits(time.getNano());
    }

    private static String spell(Folder folder) {
        return number(folder.version().epoch()) + number(folder.version().sequence()) + folder.job();
    }

    private static Folder folderAtTheStartOf(String text) {
        return new Folder(
                new VersionId(numberAt(text, 0), numberAt(text, DIGITS)),
                new JobId(text.substring(2 * DIGITS, 3 * DIGITS)));
    }

    private static IndexEntry entry(String table, String time, String version, String dropped) {
        return new IndexEntry(
                table,
                Instant.ofEpochSecond(numberAt(time, 0), HexFormat.fromHexDigits(time, DIGITS, time.length())),
                folderAtTheStartOf(version),
                Boolean.parseBoolean(dropped));
    }

    private static List<String> words(String text) {
        return List.of(text.split(" ", 4));
    }
}
