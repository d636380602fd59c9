package duet.operations.restore;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;
import duet.archive.Archived;
import duet.archive.Moment;
import duet.archive.host.Archive;
import duet.archive.host.ArchiveLayout;
import duet.formats.Formats;
import duet.formats.Workplace;
import duet.model.Chunk;
import duet.model.Json;
import duet.model.Part;
import duet.model.Piece;
import duet.model.Problem;
import duet.model.Slice;
import duet.model.SliceList;
import duet.model.TableDump;
import duet.model.TableName;
import duet.model.Units;
import duet.model.VersionId;
import duet.model.shape.Relation;
import duet.sites.Site;
import duet.transport.Job;
import duet.transport.host.ChunkLists;
import duet.transport.host.ChunkReader;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Writes archived tables as COPY text, a file for each physical table. */
public final class Export {
    /** A name may hold anything, and a path must not. */
    private static final Escaper FOR_A_PATH = new PercentEscaper("._", false);

    private static final int LONGEST_STEM = 200;

    private final String name;
    private final Archive archive;
    private final Supplier<Site> site;
    private final Path into;

    /** One file, whose rows have these columns. */
    public record Written(
            TableName table,
            TableName part,
            VersionId version,
            String file,
            long rows,
            List<String> columns,
            String encoding) {}

    /** The site is asked for only if a part was not archived as plain text. */
    public Export(String name, Archive archive, Supplier<Site> site, Path into) {
        this.name = name;
        this.archive = archive;
        this.site = site;
        this.into = into;
    }

    /** Replaces no file. Each appears whole, or not at all. */
    public List<Written> of(Moment moment, Collection<TableName> tables) throws IOException {
        List<Archived> chosen = new ArrayList<>();
        for (TableName table : new TreeSet<>(tables)) {
            chosen.add(moment.table(table));
        }
        moment.requireChunks(chosen);
        for (Archived table : chosen) {
            table.table().parts().stream()
                    .map(this::fileOf)
                    .filter(Files::exists)
                    .findAny()
                    .ifPresent(file -> {
                        throw Problem.USAGE.error(file + " exists. Remove it, or give another directory");
                    });
        }
        List<Written> written = new ArrayList<>();
        for (Archived table : chosen) {
            TableDump dump = table.table();
            Iterator<Part> parts = dump.parts().iterator();
            for (Relation relation : Iterables.filter(dump.shape().relations(), Relation::holdsRows)) {
                written.add(write(table, relation, parts.next()));
            }
        }
        return written;
    }

    private Written write(Archived table, Relation relation, Part part) {
        try {
            Path draft = Files.createTempFile(Files.createDirectories(into), "duet", ".part");
            try {
                try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(draft), 1 << 16)) {
                    long rows = part.format().joinsToText() ? unpack(part, out) : convert(table, relation, part, out);
                    if (rows != part.rows()) {
                        throw Problem.DAMAGED.error(
                                table.name(),
                                part.table() + " gave " + Units.count(rows, "row") + ", the manifest says "
                                        + Units.count(part.rows()));
                    }
                }
                Files.move(draft, fileOf(part));
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException | UncheckedIOException e) {
            throw Problem.FAILED.error(
                    "cannot export " + part.table() + " to " + into + ": " + Throwables.getRootCause(e), e);
        }
        return new Written(
                table.name(),
                part.table(),
                table.folder().version(),
                fileOf(part).toString(),
                part.rows(),
                part.columns(),
                table.encoding());
    }

    private long unpack(Part part, OutputStream out) throws IOException {
        long rows = 0;
        for (Piece piece : part.slices()) {
            for (Slice slice : piece instanceof SliceList list
                    ? ChunkLists.read(list.list(), to -> archive.copy(list.list(), to))
                    : List.of((Slice) piece)) {
                for (Chunk chunk : slice.chunks()) {
                    ChunkReader.readOnce(
                            archive.open(ArchiveLayout.keyOf(chunk)), chunk, "in archive " + name, packed -> {
                                try (InputStream text = new ZstdInputStreamNoFinalizer(packed)) {
                                    return text.transferTo(out) > 0;
                                }
                            });
                    rows += chunk.rows();
                }
            }
        }
        return rows;
    }

    private long convert(Archived table, Relation relation, Part part, OutputStream out) {
        Site server = site.get();
        try (Job job = server.newJob()) {
            return Workplace.open(server.sessions(), job, server.agents(), server.smallTableBytes(), place -> {
                RestorePlanner.requireEncoding(place.session(), table);
                try {
                    return Formats.export(place, name, relation, part, out);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        }
    }

    private Path fileOf(Part part) {
        String stem = FOR_A_PATH.escape(part.table().toString());
        return into.resolve((stem.length() <= LONGEST_STEM
                        ? stem
                        : stem.substring(0, LONGEST_STEM) + Json.digest(stem).substring(0, 16))
                + ".copy");
    }
}
