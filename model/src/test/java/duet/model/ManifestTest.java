package duet.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ManifestTest {
    /** As the first release wrote it. Every later one must read it. */
    private static final String FORMAT_1 = TextFiles.resource(ManifestTest.class, "manifest-1.json");

    @Test
    void aManifestOfFormatOneOpensWholeAndLosesNothingInThePresentFormat() throws IOException {
        Manifest manifest = read(FORMAT_1);
        assertThat(manifest.version()).isEqualTo(new VersionId(1, 1));
        assertThat(manifest.names()).containsExactly(TableName.parse("mart.sales"));
        assertThat(manifest.rows()).isEqualTo(3);
        assertThat(manifest.fresh().flatMap(piece -> piece.files().stream()).map(Chunk::sha256))
                .containsExactlyElementsOf(Json.MAPPER.readTree(FORMAT_1).findValuesAsText("sha256"));
        assertThat(read(manifest.toJson())).isEqualTo(manifest);
    }

    @Test
    void aMangledManifestIsReadOrRefusedButNeverCrashesOrLeadsOutOfItsFolder() throws IOException {
        Random random = new Random(3);
        List<String> insertions = List.of("", "null", "../", "/", "\"", "-1", "[]", "{}", "9".repeat(30), "\\u0000");
        int refused = 0;
        for (int i = 0; i < 4000; i++) {
            int at = random.nextInt(FORMAT_1.length());
            String mangled = FORMAT_1.substring(0, at)
                    + insertions.get(random.nextInt(insertions.size()))
                    + FORMAT_1.substring(Math.min(FORMAT_1.length(), at + random.nextInt(12)));
            try {
                read(mangled)
                        .pieces()
                        .flatMap(piece -> piece.files().stream())
                        .forEach(chunk -> assertThat(chunk.key()).matches("\\d+\\.\\d+-\\w{16}/[\\w-]+\\.zst"));
            } catch (DuetException e) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1000, 3999);
    }

    @Test
    void aLaterFormatAndAnEndlessFileAreRefused() {
        assertThatThrownBy(() -> read(FORMAT_1.replaceFirst("\"format\": ?1", "\"format\": 3")))
                .hasMessageContaining("reads manifests of formats 1 to 2, not 3");
        InputStream endless = new InputStream() {
            @Override
            public int read() {
                return ' ';
            }
        };
        assertThatThrownBy(() -> Manifest.read(endless)).hasMessageContaining("at most 32 MB");
    }

    private static Manifest read(String json) throws IOException {
        return Manifest.read(new ByteArrayInputStream(json.getBytes(UTF_8)));
    }
}
