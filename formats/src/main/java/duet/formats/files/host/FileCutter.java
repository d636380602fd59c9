package duet.formats.files.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.common.io.CountingOutputStream;
import duet.model.Chunk;
import duet.model.Folder;
import duet.model.Json;
import duet.model.Units;
import duet.model.files.FileMark;
import duet.model.files.StoredFile;
import duet.transport.host.Spool;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** Cuts the new part of one stored file into slices, and checks it against what the segment has said of it. */
final class FileCutter implements Closeable {
    private static final long CHUNK_BYTES = 32 << 20;
    /** A slice is joined whole before it is loaded. Columns' blocks end at different rows, so only a single one can be cut. */
    private static final long SLICE_BYTES = 64 << 20;

    private final FilePacker.Source source;
    private final StoredFile file;
    private final HiddenRows hidden;
    private final Records records;
    private final List<Long> lengths = new ArrayList<>(List.of(0L));
    private Blocks blocks;
    private int column;
    private long columnRows;
    private long firstRow;
    private long lastRow;
    private long storedRows;
    private long visibleRows;
    private boolean sliceEnded;

    FileCutter(FilePacker.Source source, Records records) throws IOException {
        this.source = source;
        this.records = records;
        file = source.file();
        hidden = new HiddenRows(file.hidden());
        lastRow = source.base() == null ? 0 : source.base().lastRow();
        blocks = open();
    }

    long lastRow() {
        return lastRow;
    }

    /** The last chunk of a slice counts all its rows. */
    List<List<Chunk>> cut(Spool spool, Folder folder, String stem, Runnable requireWanted) throws IOException {
        List<List<Chunk>> slices = new ArrayList<>();
        while (blocks.hasNext()) {
            List<Chunk> chunks = new ArrayList<>();
            for (sliceEnded = false; !sliceEnded; ) {
                requireWanted.run();
                String name = stem + "-" + slices.size() + "-" + chunks.size() + ".ao";
                spool.write(folder, name, out -> chunks.add(write(out, folder, name)));
            }
            slices.add(chunks);
            storedRows = 0;
            visibleRows = 0;
            lengths.set(0, 0L);
        }
        requireAllRows();
        return slices;
    }

    @Override
    public void close() throws IOException {
        blocks.close();
    }

    private Chunk write(OutputStream target, Folder folder, String name) throws IOException {
        CountingOutputStream counted = new CountingOutputStream(target);
        HashingOutputStream hashed = new HashingOutputStream(Hashing.sha256(), counted);
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(hashed));
        long rawBytes = 0;
        while (!sliceEnded && rawBytes < CHUNK_BYTES) {
            rawBytes += writeNext(out);
        }
        out.flush();
        return new Chunk(
                folder,
                name,
                sliceEnded ? visibleRows : 0,
                rawBytes,
                counted.getCount(),
                hashed.hash().toString());
    }

    private int writeNext(DataOutputStream out) throws IOException {
        if (blocks.hasNext() && (file.ends().size() > 1 || lengths.get(0) < SLICE_BYTES || !blocks.isBetweenRows())) {
            Blocks.Run run = blocks.next();
            int length = run.bytes().limit();
            records.write(out, column, run.bytes().array(), length, !run.compressed());
            lengths.set(column, lengths.get(column) + length);
            return length;
        }
        if (column + 1 < file.ends().size()) {
            requireAllRows();
            blocks.close();
            column++;
            columnRows = 0;
            lengths.add(0L);
            blocks = open();
        } else {
            byte[] description = Json.write(new StoredFile(
                            file.segment(), file.number(), storedRows, lengths, hidden.entriesFor(firstRow, lastRow)))
                    .getBytes(UTF_8);
            records.write(out, Records.DESCRIPTION, description, description.length, true);
            sliceEnded = true;
        }
        return 0;
    }

    private Blocks open() throws IOException {
        FileMark base = source.base();
        return new Blocks(
                source.pathOf(column),
                base == null ? 0 : base.file().ends().get(column),
                file.ends().get(column),
                this::count);
    }

    /** A scan numbers the rows by the first column. */
    private void count(long first, int count) {
        columnRows += count;
        if (column == 0 && count > 0) {
            firstRow = storedRows == 0 ? first : Math.min(firstRow, first);
            lastRow = Math.max(lastRow, first + count - 1);
            storedRows += count;
            visibleRows += count - hidden.count(first, first + count - 1);
        }
    }

    /** The server compares neither with the other columns nor with its own count. */
    private void requireAllRows() {
        long expected =
                file.rows() - (source.base() == null ? 0 : source.base().file().rows());
        if (columnRows != expected || !blocks.isBetweenRows()) {
            throw blocks.damage(
                    "it has " + Units.count(columnRows, "row") + ", the segment says " + Units.count(expected));
        }
    }
}
