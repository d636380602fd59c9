package duet.transport.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.VersionId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpoolTest {
    private static final Folder FOLDER = new Folder(new VersionId(1, 1), JobId.random());

    @TempDir
    Path dir;

    @ParameterizedTest
    @ValueSource(strings = {"../../escape.zst", "/tmp/escape.zst", "a/b.zst", "..", ""})
    void noNameLeadsOutOfTheSpool(String file) throws IOException {
        Spool spool = new Spool(new SpoolSettings(dir.toString(), 100, 0), "../../host");
        assertThatThrownBy(() -> spool.write(FOLDER, file, out -> out.write(new byte[1])))
                .hasMessageContaining("not the name of a chunk");
        assertThatThrownBy(() -> Folder.parse("1.1-" + file)).hasMessageContaining("not a job id");
        assertThat(MoreFiles.listFiles(dir))
                .singleElement()
                .satisfies(own -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(own)))
                        .isEqualTo("rwx------"));
    }

    @Test
    void aWritePastTheQuotaIsAbortedAndGivesItsRoomBack() throws IOException {
        Spool spool = new Spool(new SpoolSettings(dir.toString(), 100, 0), "host");
        spool.write(FOLDER, "a.zst", out -> out.write(new byte[60]));
        assertThatThrownBy(() -> spool.write(FOLDER, "b.zst", out -> {
                    out.write(new byte[30]);
                    out.write(new byte[30]);
                }))
                .hasMessageContaining("its quota is 100 B");
        assertThat(spool.room()).isEqualTo(40);
        spool.removeChunks(FOLDER);
        assertThat(spool.room()).isEqualTo(100);
    }

    @Test
    void whatIsHeldAfterItsJobHasEndedIsReleasedAtOnce() throws IOException {
        SpoolSettings settings = new SpoolSettings(dir.toString(), 100, 0);
        Spool spool = new Spool(settings, "host");
        Jobs jobs = new Jobs(settings);
        assertThat(jobs.reserve(FOLDER.job(), spool, 40)).isTrue();
        assertThat(jobs.reserve(FOLDER.job(), spool, 40)).isFalse();
        assertThat(spool.room()).isEqualTo(60);
        jobs.end(FOLDER.job());

        assertThatThrownBy(() -> jobs.reserve(FOLDER.job(), spool, 40)).hasMessageContaining("has ended");
        assertThatThrownBy(() -> jobs.make(List.of(new Pipe(FOLDER.job(), 0, 0))))
                .hasMessageContaining("has ended");
        assertThat(spool.room()).isEqualTo(100);
        assertThat(Path.of(settings.pipes())).isEmptyDirectory();
    }
}
