package duet.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Utf8;
import duet.model.shape.Shape;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Describes one version, whole. Its chunks may lie in the folders of earlier versions.
 *
 * @param requests the requests that it satisfies
 * @param views the views that depended on its tables, as the source defined them
 * @param missed earlier versions of its tables that were evicted from the spool before an archive had them
 */
public record Manifest(
        int format,
        Folder folder,
        Source source,
        List<UUID> requests,
        List<TableDump> tables,
        List<Drop> drops,
        List<Shape> views,
        List<VersionId> missed) {
    public static final int FORMAT = 1;
    /** The only request of a version that holds the rows which a restore was about to replace. */
    public static final UUID BEFORE_RESTORE = new UUID(0, 0);

    public static final int MOST_BYTES = 32 << 20;

    public Manifest {
        if (format != FORMAT) {
            throw Problem.REFUSED.error("this release of Duet reads manifests of format " + FORMAT + ", not " + format);
        }
        requireNonNull(folder, "folder");
        requireNonNull(source, "source");
        requests = List.copyOf(requests);
        tables = List.copyOf(tables);
        drops = List.copyOf(drops);
        views = List.copyOf(views);
        missed = List.copyOf(missed);
    }

    public static Manifest read(InputStream in) throws IOException {
        byte[] json = in.readNBytes(MOST_BYTES + 1);
        checkSize(json.length);
        return Json.read(new String(json, UTF_8), Manifest.class);
    }

    public String toJson() {
        String json = Json.write(this);
        checkSize(Utf8.encodedLength(json));
        return json;
    }

    public VersionId version() {
        return folder.version();
    }

    public Manifest withViews(List<Shape> dependent) {
        return new Manifest(format, folder, source, requests, tables, drops, dependent, missed);
    }

    /** Every table that it copies or drops. */
    public List<TableName> names() {
        return Stream.concat(
                        tables.stream().map(TableDump::name), drops.stream().map(Drop::table))
                .sorted()
                .toList();
    }

    public Stream<Slice> slices() {
        return tables.stream().flatMap(table -> table.parts().stream()).flatMap(part -> part.slices().stream());
    }

    /** The chunks that this version wrote itself, which are the ones in the spool. */
    public List<Chunk> freshChunks(Slice slice) {
        return slice.chunks().stream()
                .filter(chunk -> chunk.folder().equals(folder))
                .toList();
    }

    public Stream<Chunk> freshChunks() {
        return slices().flatMap(slice -> freshChunks(slice).stream());
    }

    /** The size of the rows that it takes from earlier versions. */
    public long reusedBytes() {
        return chunks().filter(chunk -> !chunk.folder().equals(folder))
                .mapToLong(Chunk::rawBytes)
                .sum();
    }

    public long rows() {
        return tables.stream().mapToLong(TableDump::rows).sum();
    }

    private static void checkSize(int bytes) {
        if (bytes > MOST_BYTES) {
            throw Problem.REFUSED.error("a manifest may take at most " + (MOST_BYTES >> 20) + " MB");
        }
    }

    public Stream<Chunk> chunks() {
        return tables.stream().flatMap(TableDump::chunks);
    }
}
