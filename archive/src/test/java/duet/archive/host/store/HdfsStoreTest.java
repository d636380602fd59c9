package duet.archive.host.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duet.model.Store;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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

    private static Store storeOf(String user, URI... nameNodes) {
        return new HdfsStore(new HdfsFolder(List.of(nameNodes), "/duet archive", user, null));
    }
}
