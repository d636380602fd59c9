package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duet.archive.host.store.HdfsFolder;
import duet.archive.host.store.HdfsStore;
import duet.archive.host.store.Kerberos;
import duet.model.Secret;
import duet.model.Store;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An archive in a real HDFS behind a real KDC, whose tickets and tokens last for seconds. */
class KerberosArchiveIT {
    private static final Duration LIFE = Duration.ofSeconds(30);
    private static Kdc kdc;
    private static SecureHdfs hdfs;

    @BeforeAll
    static void startServers(@TempDir Path realm, @TempDir Path data) throws IOException {
        kdc = new Kdc(realm);
        hdfs = new SecureHdfs(data, kdc, LIFE);
    }

    @AfterAll
    static void stopServers() throws Exception {
        try (Kdc last = kdc;
                SecureHdfs first = hdfs) {
            // Each is closed, even if the other never started.
        }
    }

    @Test
    void manyFilesShareATokenAndOneThatTheClusterForgetsIsReplaced() throws IOException {
        Path keytab = kdc.add(LIFE, "writer");
        long before = hdfs.countTokens();
        for (int i = 0; i < 10; i++) {
            storeOf("writer", keytab).put("file", out -> out.write(1));
        }
        assertThat(hdfs.countTokens() - before).isLessThan(5);
        assertThat(hdfs.ownerOf("/writer/risk/file")).isEqualTo("writer");

        hdfs.forgetTokens();
        try (InputStream in = storeOf("writer", keytab).get("file")) {
            assertThat(in).hasBinaryContent(new byte[] {1});
        }
    }

    @Test
    void eachMistakeIsNamed() throws IOException {
        Path old = kdc.add(LIFE, "rotated");
        Path present = kdc.newKeys("rotated");
        assertThatThrownBy(() -> storeOf("rotated", old).size("file"))
                .hasMessageContainingAll("as rotated@DUET.TEST", "out of date");
        assertThat(storeOf("rotated", present).size("file")).isEmpty();
        assertThatThrownBy(() -> storeOf("other", present).size("file"))
                .hasMessageContaining("the keytab has no key of that principal");

        Store anonymous = new HdfsStore(new HdfsFolder(List.of(hdfs.address()), "/rotated", "rotated", null, null));
        assertThatThrownBy(() -> anonymous.size("file")).hasMessageContaining("wants a Kerberos login");
    }

    @Test
    void aKdcThatIsAwayIsNamed(@TempDir Path realm) throws IOException {
        Kdc gone = new Kdc(realm);
        Path keytab;
        try (gone) {
            keytab = gone.add(LIFE, "late");
        }
        assertThatThrownBy(() -> storeOf("late", keytab, gone).size("file")).hasMessageContaining("no KDC answers");
    }

    @Test
    @Tag("long")
    void theControllerAndItsAgentsOutliveTicketsAndTokensAndLeaveNoKeyBehind() throws Exception {
        Path keytab = kdc.add(LIFE, "duet");
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL))) {
            duet.configure(config -> config.replaceFirst(
                    "directory: [^}]*", """
                    hdfs: {namenodes: ["%s"], path: /duet, kerberos: {principal: duet@%s, keytab_file: "%s", config_file: "%s"}}\
                    """.formatted(hdfs.address(), Kdc.REALM, keytab, kdc.settings())));
            duet.duet("init").ok();
            duet.startController();
            duet.onMain("create table t as select generate_series(1, 100) id");
            duet.replicate("public.t");

            Thread.sleep(LIFE.plusSeconds(2).toMillis());
            duet.onMain("insert into t values (999)");
            duet.replicate("public.t");

            duet.duet("archive", "verify").ok();
            duet.duet("archive", "restore", "public.t", "--to", "reserve", "--as", "public.back")
                    .ok();
            assertThat(duet.askReserve("select id from back order by 1"))
                    .isEqualTo(duet.askMain("select id from t order by 1"));
            assertThat(hdfs.ownerOf("/duet/duet-archive.json")).isEqualTo("duet");

            assertThat(duet.log()).doesNotContain(encoded(keytab), "delegation=", "expired");
            assertThat(ProcessHandle.allProcesses().flatMap(process -> process.info().commandLine().stream()))
                    .noneMatch(line -> line.contains("duet@" + Kdc.REALM));
            duet.stopControllers();
            assertThat(copiesOf(keytab, duet.sandbox.dir())).isEmpty();
        }
    }

    private static List<Path> copiesOf(Path file, Path folder) throws IOException {
        long size = Files.size(file);
        List<Path> copies = new ArrayList<>();
        for (File other : com.google.common.io.Files.fileTraverser().breadthFirst(folder.toFile())) {
            if (other.isFile() && other.length() == size && Files.mismatch(file, other.toPath()) < 0) {
                copies.add(other.toPath());
            }
        }
        return copies;
    }

    private static Store storeOf(String user, Path keytab) throws IOException {
        return storeOf(user, keytab, kdc);
    }

    private static Store storeOf(String user, Path keytab, Kdc realm) throws IOException {
        Kerberos kerberos =
                new Kerberos(user + "@" + Kdc.REALM, new Secret(encoded(keytab)), Files.readString(realm.settings()));
        return new HdfsStore(new HdfsFolder(List.of(hdfs.address()), "/" + user, null, null, kerberos).under("risk"));
    }

    private static String encoded(Path keytab) throws IOException {
        return Base64.getEncoder().encodeToString(Files.readAllBytes(keytab));
    }
}
