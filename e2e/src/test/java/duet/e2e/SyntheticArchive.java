package duet.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.archive.host.ArchiveLayout;
import duet.archive.host.IndexEntry;
import duet.archive.host.SideBySide;
import duet.model.Chunk;
import duet.model.Folder;
import duet.model.Format;
import duet.model.JobId;
import duet.model.Manifest;
import duet.model.Part;
import duet.model.PartChange;
import duet.model.Piece;
import duet.model.Slice;
import duet.model.SliceList;
import duet.model.Source;
import duet.model.TableDump;
import duet.model.TableName;
import duet.model.Topology;
import duet.model.VersionId;
import duet.model.shape.Column;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.model.shape.Structure;
import duet.transport.host.ChunkLists;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Fills a directory archive quickly, with nothing synced. All chunks are links to one tiny file. */
final class SyntheticArchive {
    static final int DAYS = 10;

    /** Keeps the last half of {@link #addDailyVersions}, of which the oldest has an expired one's chunk. */
    static final Duration HALF_THE_DAYS = Duration.ofHours(108);

    static final byte[] CHUNK = Zstd.compress("1\n".getBytes(UTF_8));

    private static final String SHA256 = Hashing.sha256().hashBytes(CHUNK).toString();
    private static final int SEGMENTS = 96;
    private static final int MOST_LINKS = 30_000;
    private static final List<Column> COLUMNS = IntStream.range(0, 8)
            .mapToObj(i -> new Column("c" + i, "integer", false, null, null, false, null, false))
            .toList();

    private final Path root;
    private final UserPrincipal owner;
    private final Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    private final ThreadLocal<Original> original = ThreadLocal.withInitial(Original::new);

    /** A file system allows a file only so many links. */
    private final class Original {
        private Path path = root;
        private int links;

        void linkTo(Path link) throws IOException {
            if (links++ % MOST_LINKS == 0) {
                path = write(link, CHUNK);
            } else {
                Files.createLink(link, path);
            }
        }
    }

    SyntheticArchive(Path root) throws IOException {
        this.root = root;
        owner = Files.getOwner(root);
        for (String folder : List.of(ArchiveLayout.CHUNKS, ArchiveLayout.MANIFESTS, ArchiveLayout.TABLES)) {
            makeFolder(folder);
        }
    }

    Instant daysAgo(int days) {
        return now.minus(Duration.ofDays(days));
    }

    /** A version of each table for each day. Every third has a chunk of its own, and the others have that one. */
    void addDailyVersions(int tables) throws IOException {
        SideBySide.forEach(IntStream.range(0, tables).boxed().toList(), number -> {
            TableName table = new TableName("many", "t" + number);
            Shape shape = new Shape(List.of(relation(table, null, null)), List.of());

            List<Piece> rows = List.of();
            for (int day = 0; day < DAYS; day++) {
                Folder folder = folder(1L + (long) day * tables + number);
                boolean changed = day % 3 == 0;
                if (changed) {
                    makeFolder(ArchiveLayout.CHUNKS + "/" + folder);
                    rows = List.of(new Slice(Topology.COORDINATOR, "cdw", List.of(chunk(folder, "0-all-0.zst"))));
                }
                file(folder, daysAgo(DAYS - day), new TableDump(shape, List.of(part(table, changed, rows)), null));
            }
        });
    }

    /** A version of two days ago with a row in each of these chunks, and one of yesterday that changes every tenth leaf. */
    void addWideVersions(int leaves, int chunks) throws IOException {
        TableName table = new TableName("wide", "sales");
        List<Integer> numbers = IntStream.range(0, leaves).boxed().toList();
        List<Relation> relations = Stream.concat(
                        Stream.of(relation(table, "LIST (c0)", null)),
                        numbers.stream().map(leaf -> relation(new TableName("wide", "sales_" + leaf), null, table)))
                .toList();
        Part[] parts = new Part[leaves];
        for (int version = 1; version <= 2; version++) {
            Folder folder = folder(version);
            int step = version == 1 ? 1 : 10;
            makeFolder(ArchiveLayout.CHUNKS + "/" + folder);
            SideBySide.forEach(numbers, leaf -> {
                boolean changed = leaf % step == 0;
                parts[leaf] = part(
                        relations.get(leaf + 1).name(),
                        changed,
                        changed ? List.of(list(folder, leaf, (chunks + leaf) / leaves)) : parts[leaf].slices());
            });
            file(folder, daysAgo(3 - version), new TableDump(new Shape(relations, List.of()), List.of(parts), null));
        }
    }

    private SliceList list(Folder folder, int leaf, int chunks) throws IOException {
        List<Slice> slices = new ArrayList<>();
        for (int segment = 0; segment < Math.min(SEGMENTS, chunks); segment++) {
            List<Chunk> own = new ArrayList<>();
            for (int i = segment; i < chunks; i += SEGMENTS) {
                own.add(chunk(folder, leaf + "-" + segment + "-" + own.size() + ".zst"));
            }
            slices.add(new Slice(segment, "sdw" + segment / 8, own));
        }
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        Chunk list = ChunkLists.write(folder, leaf + "-list.zst", slices, packed);
        write(root.resolve(ArchiveLayout.keyOf(list)), packed.toByteArray());
        return SliceList.of("cdw", list, slices);
    }

    private Chunk chunk(Folder folder, String file) throws IOException {
        Chunk chunk = new Chunk(folder, file, 1, 2, CHUNK.length, SHA256);
        original.get().linkTo(root.resolve(ArchiveLayout.keyOf(chunk)));
        return chunk;
    }

    private void file(Folder folder, Instant time, TableDump table) throws IOException {
        Manifest version = new Manifest(
                folder,
                new Source("main", time, SEGMENTS, "UTF8", List.of()),
                List.of(new UUID(1, 1)),
                List.of(table),
                List.of(),
                List.of(),
                List.of(),
                List.of());
        write(root.resolve(ArchiveLayout.manifestOf(folder)), version.toJson().getBytes(UTF_8));
        Path entry = root.resolve(IndexEntry.of(version).get(0).key());
        makeFolder(ArchiveLayout.TABLES + "/" + IndexEntry.hashOf(table.name()));
        Files.createFile(entry);
    }

    @CanIgnoreReturnValue
    private Path write(Path file, byte[] content) throws IOException {
        return Files.setOwner(Files.write(file, content), owner);
    }

    private void makeFolder(String key) throws IOException {
        if (root.resolve(key).toFile().mkdir()) {
            Files.setOwner(root.resolve(key), owner);
        }
    }

    private static Folder folder(long sequence) {
        return new Folder(new VersionId(1, sequence), JobId.random());
    }

    private static Part part(TableName table, boolean changed, List<Piece> rows) {
        return new Part(
                table,
                Lists.transform(COLUMNS, Column::name),
                SHA256,
                null,
                new Format.CopyText(null, null),
                changed ? new PartChange.Replaced() : new PartChange.Unchanged(),
                rows);
    }

    private static Relation relation(TableName name, String partitionKey, TableName parent) {
        Structure structure = new Structure(
                false,
                null,
                null,
                List.of(),
                null,
                null,
                partitionKey,
                parent,
                parent == null ? null : "FOR VALUES IN (" + name.name().substring("sales_".length()) + ")",
                null);
        return new Relation(
                name, Relation.Kind.TABLE, structure, COLUMNS, List.of(), "etl", false, List.of(), List.of());
    }
}
