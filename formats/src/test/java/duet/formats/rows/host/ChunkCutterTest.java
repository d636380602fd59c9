package duet.formats.rows.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdInputStream;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Bytes;
import duet.model.Chunk;
import duet.model.ChunkKind;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.VersionId;
import duet.transport.host.Spool;
import duet.transport.host.SpoolSettings;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChunkCutterTest {
    private static final Folder FOLDER = new Folder(new VersionId(1, 1), JobId.random());

    @TempDir
    Path dir;

    @Test
    void chunksHoldWholeRowsAndTogetherTheWholeStream() throws IOException {
        Random random = new Random(5);
        Spool spool = new Spool(new SpoolSettings(dir.toString(), 1L << 30, 0), "host");
        for (int round = 0; round < 60; round++) {
            int longest = 1 << random.nextInt(19);
            // U+028A and U+000B have bytes that differ from a newline in one bit.
            String rows = Stream.generate(() -> "x\u028A\u000B".repeat(random.nextInt(longest) / 4) + "\n")
                    .limit(random.nextInt(30))
                    .collect(joining());
            long limit = 1 + random.nextInt(4 * longest);
            List<Chunk> chunks = new ChunkCutter(spool, limit)
                    .cut(
                            new ByteArrayInputStream(rows.getBytes(UTF_8)),
                            ChunkKind.TEXT,
                            FOLDER,
                            "r" + round,
                            chunk -> {});

            StringBuilder joined = new StringBuilder();
            for (Chunk chunk : chunks) {
                spool.copy(chunk, OutputStream.nullOutputStream());
                try (InputStream in = new ZstdInputStream(spool.open(chunk))) {
                    String text = new String(in.readAllBytes(), UTF_8);
                    assertThat(text).endsWith("\n");
                    assertThat(chunk.rows())
                            .isEqualTo(text.chars().filter(c -> c == '\n').count());
                    assertThat(chunk.rawBytes())
                            .isEqualTo(text.getBytes(UTF_8).length)
                            .isLessThanOrEqualTo(limit + longest);
                    joined.append(text);
                }
            }
            assertThat(joined.toString()).isEqualTo(rows);
        }
    }

    @Test
    void aStreamThatStopsInMidRowIsRefused() throws IOException {
        ChunkCutter cutter = new ChunkCutter(new Spool(new SpoolSettings(dir.toString(), 1000, 0), "host"), 100);
        assertThatThrownBy(() -> cutter.cut(
                        new ByteArrayInputStream("1\n2".getBytes(UTF_8)), ChunkKind.TEXT, FOLDER, "a", chunk -> {}))
                .hasMessageContaining("middle of a row");
    }

    @Test
    void binaryChunksHoldWholeRowsHoweverTheStreamIsRead() throws IOException {
        Random random = new Random(6);
        Spool spool = new Spool(new SpoolSettings(dir.toString(), 1L << 30, 0), "host");
        for (int round = 0; round < 60; round++) {
            int longest = 1 << random.nextInt(18);
            int columns = random.nextInt(5);
            List<byte[]> rows = Stream.generate(() -> binaryRow(random, columns, longest))
                    .limit(random.nextInt(30))
                    .toList();
            byte[] whole = Bytes.concat(Tuples.HEADER, Bytes.concat(rows.toArray(byte[][]::new)), new byte[] {-1, -1});
            int most = 1 + random.nextInt(longest);
            InputStream inDribbles = new FilterInputStream(new ByteArrayInputStream(whole)) {
                @Override
                public int read(byte[] to, int at, int wanted) throws IOException {
                    return super.read(to, at, Math.min(wanted, 1 + random.nextInt(most)));
                }
            };

            Iterator<byte[]> expected = rows.iterator();
            for (Chunk chunk : new ChunkCutter(spool, 1 + random.nextInt(4 * longest))
                    .cut(inDribbles, ChunkKind.BINARY, FOLDER, "b" + round, chunk -> {})) {
                try (InputStream in = new ZstdInputStream(spool.open(chunk))) {
                    assertThat(in.readAllBytes())
                            .isEqualTo(Bytes.concat(Stream.generate(expected::next)
                                    .limit(chunk.rows())
                                    .toArray(byte[][]::new)));
                }
            }
            assertThat(expected).isExhausted();
        }
    }

    private static byte[] binaryRow(Random random, int columns, int longest) {
        ByteArrayDataOutput row = ByteStreams.newDataOutput();
        row.writeShort(columns);
        for (int column = 0; column < columns; column++) {
            int length = random.nextBoolean() ? random.nextInt(3) - 1 : random.nextInt(longest);
            byte[] value = new byte[Math.max(0, length)];
            random.nextBytes(value);
            row.writeInt(length);
            row.write(value);
        }
        return row.toByteArray();
    }
}
