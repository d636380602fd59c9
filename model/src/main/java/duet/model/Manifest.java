package duet.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.filter.FilteringParserDelegate;
import com.fasterxml.jackson.core.filter.JsonPointerBasedFilter;
import com.fasterxml.jackson.core.filter.TokenFilter;
import com.google.common.base.Utf8;
import duet.model.shape.Shape;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Describes one version. Its chunks may lie in the folders of earlier versions.
 *
 * @param requests the requests that it satisfies
 * @param views the views that depended on its tables, as the source defined them
 * @param missed earlier versions of its tables that were evicted from the spool before an archive had them
 * @param runs the ETL runs before whose close no standby may show it
 */
@JsonIgnoreProperties(value = "format", allowGetters = true)
@JsonPropertyOrder("format")
public record Manifest(
        Folder folder,
        Source source,
        List<UUID> requests,
        List<TableDump> tables,
        List<Drop> drops,
        List<Shape> views,
        List<VersionId> missed,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<UUID> runs) {
    private static final int FORMAT = 2;
    /** The only request of a version that holds the rows which a restore was about to replace. */
    public static final UUID BEFORE_RESTORE = new UUID(0, 0);

    /** Likewise of one that was dumped for a restore point. */
    public static final UUID FOR_POINT = new UUID(0, 1);

    public static final int MOST_BYTES = 32 << 20;

    public Manifest {
        requireNonNull(folder, "folder");
        requireNonNull(source, "source");
        requests = List.copyOf(requests);
        tables = List.copyOf(tables);
        drops = List.copyOf(drops);
        views = List.copyOf(views);
        missed = List.copyOf(missed);
        runs = List.copyOf(requireNonNullElse(runs, List.of()));
    }

    public static Manifest read(InputStream in) throws IOException {
        byte[] json = in.readNBytes(MOST_BYTES + 1);
        checkSize(json.length);
        return parse(new String(json, UTF_8));
    }

    /** Reads any format that was ever released. */
    public static Manifest parse(String json) {
        int format = formatOf(json);
        return switch (format) {
            case 1 -> Json.read(json, FirstManifest.class).upgraded();
            case FORMAT -> Json.read(json, Manifest.class);
            default ->
                throw Problem.REFUSED.error(
                        "this release of Duet reads manifests of formats 1 to " + FORMAT + ", not " + format);
        };
    }

    /** It stops at that key, which comes first. */
    private static int formatOf(String json) {
        try (JsonParser parser = new FilteringParserDelegate(
                Json.MAPPER.createParser(json),
                new JsonPointerBasedFilter("/format"),
                TokenFilter.Inclusion.ONLY_INCLUDE_ALL,
                false)) {
            return parser.nextToken() == null ? 0 : parser.getValueAsInt();
        } catch (IOException e) {
            throw Problem.DAMAGED.error("not a valid Manifest: it is no JSON", e);
        }
    }

    @JsonProperty
    int format() {
        return FORMAT;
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
        return new Manifest(folder, source, requests, tables, drops, dependent, missed, runs);
    }

    /** Whether it was dumped to be delivered, and not only to be archived. */
    public boolean wasRequested() {
        return !requests.isEmpty() && !requests.contains(BEFORE_RESTORE) && !requests.contains(FOR_POINT);
    }

    /** Every table that it copies or drops. */
    public List<TableName> names() {
        return Stream.concat(
                        tables.stream().map(TableDump::name), drops.stream().map(Drop::table))
                .sorted()
                .toList();
    }

    public Stream<Piece> pieces() {
        return tables.stream().flatMap(TableDump::pieces);
    }

    /** The pieces that this version wrote itself, which are the ones in the spool. */
    public Stream<Piece> fresh() {
        return tables.stream().flatMap(table -> table.parts().stream()).flatMap(part -> part.fresh().stream());
    }

    /** The earlier versions that have written its other pieces. */
    public Set<Folder> foundations() {
        return pieces().flatMap(piece -> piece.files().stream())
                .map(Chunk::folder)
                .filter(other -> !other.equals(folder))
                .collect(toSet());
    }

    /** The hosts whose spools have its own. */
    public Set<String> hosts() {
        return fresh().flatMap(
                        piece -> piece instanceof Slice slice ? Stream.of(slice.host()) : source.hosts().stream())
                .collect(toSet());
    }

    /** The size of the rows that it wrote itself. */
    public long freshBytes() {
        return fresh().mapToLong(Piece::rawBytes).sum();
    }

    /** The size of the rows that it takes from earlier versions. */
    public long reusedBytes() {
        return pieces().mapToLong(Piece::rawBytes).sum() - freshBytes();
    }

    public long rows() {
        return tables.stream().mapToLong(TableDump::rows).sum();
    }

    private static void checkSize(int bytes) {
        if (bytes > MOST_BYTES) {
            throw Problem.REFUSED.error("a manifest may take at most " + (MOST_BYTES >> 20) + " MB");
        }
    }
}
