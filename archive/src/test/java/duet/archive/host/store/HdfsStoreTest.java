package duet.archive.host.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import duet.archive.host.SideBySide;
import duet.model.JobId;
import duet.model.Store;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HdfsStoreTest extends StoreContract {
    private static MiniDFSCluster cluster;
    private static URI nameNode;

    @BeforeAll
    static void startCluster(@TempDir File folder) throws IOException {
        Configuration settings = new Configuration();
        settings.setInt("dfs.ls.limit", 4);
        cluster = new MiniDFSCluster.Builder(settings, folder).build();
        cluster.waitActive();
        nameNode = URI.create(
                "http://127.0.0.1:" + cluster.getNameNode().getHttpAddress().getPort());
    }

    @AfterAll
    static void stopCluster() {
        cluster.close();
    }

    @Override
    Store store() {
        return storeOf(System.getProperty("user.name"), nameNode);
    }

    @Test
    void aNameNodeThatDoesNotServeIsPassedOver() throws IOException {
        storeOf(System.getProperty("user.name"), URI.create(nameNode + "/elsewhere"), nameNode)
                .put("second", out -> out.write(2));
        assertThat(read("second")).containsExactly(2);
    }

    @Test
    void aUserWithoutRightsIsToldSo() {
        assertThatThrownBy(() -> storeOf("stranger", nameNode).put("file", out -> out.write(1)))
                .hasMessageContaining("Permission denied");
    }

    @Nested
    class ThroughAGateway extends StoreContract {
        private static final String NO = "{\"boolean\": false}";
        private final Gateway gateway = new Gateway(nameNode);
        private final Store store = new HdfsStore(new HdfsFolder(
                List.of(gateway.address()), "/" + JobId.random(), System.getProperty("user.name"), null, null));

        ThroughAGateway() throws IOException {}

        @AfterEach
        void closeGateway() {
            gateway.close();
        }

        @Override
        Store store() {
            return store;
        }

        @Test
        void writersOfOneKeyAllSucceedAndLeaveOneFile() throws IOException {
            SideBySide.forEach(List.of(1, 2, 3, 4, 5, 6), writer -> store.put("raced/file", out -> out.write(writer)));
            assertThat(read("raced/file")).hasSize(1);
            assertThat(keysIn("raced")).containsExactly("raced/file");
        }

        @ParameterizedTest
        @ValueSource(strings = {NO, "{}"})
        void aRenameThatIsNotConfirmedIsAnErrorAndKeepsTheOldFile(String answer) throws IOException {
            store.put("kept/file", out -> out.write(1));
            gateway.answer(".*op=RENAME.*", 200, answer);
            assertThatThrownBy(() -> store.put("kept/file", out -> out.write(2)))
                    .hasMessageContaining("would not rename");
            assertThat(read("kept/file")).containsExactly(1);
            assertThat(keysIn("kept")).containsExactly("kept/file");
        }

        @Test
        void theOldFileIsPutBackIfTheNewOneCannotTakeItsPlace() throws IOException {
            store.put("kept/file", out -> out.write(1));
            assertThatThrownBy(() -> store.put("kept/file", out -> {
                        out.write(2);
                        await().until(() -> keysIn("kept").size() == 2);
                        gateway.answer(".*/" + Collections.max(keysIn("kept")) + "\\?op=RENAME.*", 200, NO);
                    }))
                    .hasMessageContaining("would not rename");
            assertThat(read("kept/file")).containsExactly(1);
            assertThat(keysIn("kept")).containsExactly("kept/file");
        }

        @Test
        void aDeleteThatAnswersFalseIsAnErrorIfTheFileIsStillThere() throws IOException {
            store.put("kept", out -> out.write(1));
            gateway.answer(".*op=DELETE.*", 200, NO);
            assertThatThrownBy(() -> store.delete("kept")).hasMessageContaining("would not delete kept");
        }

        @Test
        void aRedirectIsNoSuccess() {
            gateway.answer(".*op=RENAME.*", 302, "");
            assertThatThrownBy(() -> store.put("file", out -> out.write(1))).hasMessageContaining("HTTP 302");
        }
    }

    private static Store storeOf(String user, URI... nameNodes) {
        return new HdfsStore(new HdfsFolder(List.of(nameNodes), "/duet archive", user, null, null));
    }
}
