package duet.archive.host;

import duet.model.Chunk;
import duet.model.Folder;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;

/** The keys of an archive's files. None holds a table's name, which could be anything. */
public final class ArchiveLayout {
    /** Tells an archive from the empty mount point of one. */
    public static final String MARKER = "duet-archive.json";

    public static final String CHUNKS = "chunks";
    public static final String MANIFESTS = "manifests";
    public static final String TABLES = "tables";
    public static final String POINTS = "points";
    public static final String SCHEMAS = "schemas";
    /** A file for each further database, which holds its name. */
    static final String FURTHER = "further";

    static final String GARBAGE = "garbage";
    static final String KEYS = "keys";
    static final List<String> FOLDERS = List.of(CHUNKS, MANIFESTS, TABLES, POINTS, SCHEMAS, GARBAGE, KEYS);

    static final String FOLDER_PATTERN = "\\d{1,18}\\.\\d{1,18}-[0-9a-f]{16}";
    static final String TIME_PATTERN = "\\d{8}T\\d{6}\\.\\d{6}Z";
    static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSSSSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private ArchiveLayout() {}

    public static String keyOf(Chunk chunk) {
        return CHUNKS + "/" + chunk.key();
    }

    public static String manifestOf(Folder version) {
        return MANIFESTS + "/" + version + ".json";
    }

    /** The key of a restore point, of a schema or of a list of garbage. */
    public static String dated(String folder, Instant time) {
        return folder + "/" + TIME.format(time) + ".json";
    }
}
