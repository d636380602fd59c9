package duet.formats.rows.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdInputStream;
import duet.model.Chunk;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.VersionId;
import duet.transport.host.Spool;
import duet.transport.host.SpoolSettings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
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
                    .cut(new ByteArrayInputStream(rows.getBytes(UTF_8)), FOLDER, "r" + round, chunk -> {});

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
        assertThatThrownBy(() -> cutter.cut(new ByteArrayInputStream("1\n2".getBytes(UTF_8)), FOLDER, "a", chunk -> {}))
                .hasMessageContaining("middle of a row");
    }
}
