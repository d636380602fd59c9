package duet.e2e;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.security.token.delegation.DelegationTokenSecretManager;
import org.apache.hadoop.hdfs.server.namenode.NameNodeAdapter;

/** A real NameNode and DataNode that let nobody in without Kerberos or a token. */
final class SecureHdfs implements AutoCloseable {
    private final MiniDFSCluster cluster;

    SecureHdfs(Path dir, Kdc kdc, Duration tokenLife) throws IOException {
        System.setProperty("java.security.krb5.conf", kdc.settings().toString());
        String keytab =
                kdc.add(Duration.ofHours(1), "hdfs/localhost", "HTTP/localhost").toString();
        Configuration settings = new Configuration();
        settings.set("hadoop.security.authentication", "kerberos");
        for (String node : new String[] {"namenode", "datanode"}) {
            settings.set("dfs." + node + ".kerberos.principal", "hdfs/localhost@" + Kdc.REALM);
            settings.set("dfs." + node + ".keytab.file", keytab);
        }
        settings.set("dfs.web.authentication.kerberos.principal", "HTTP/localhost@" + Kdc.REALM);
        settings.set("hadoop.http.authentication.type", "kerberos");
        settings.set("hadoop.http.authentication.kerberos.principal", "HTTP/localhost@" + Kdc.REALM);
        settings.set("hadoop.http.authentication.kerberos.keytab", keytab);
        settings.set("dfs.data.transfer.protection", "authentication");
        settings.setBoolean("dfs.block.access.token.enable", true);
        settings.setBoolean("ignore.secure.ports.for.testing", true);
        settings.setLong("dfs.namenode.delegation.token.max-lifetime", tokenLife.toMillis());
        cluster = new MiniDFSCluster.Builder(settings, dir.toFile()).build();
        cluster.waitActive();
        cluster.getFileSystem().setPermission(new org.apache.hadoop.fs.Path("/"), FsPermission.valueOf("drwxrwxrwx"));
    }

    URI address() {
        return URI.create(
                "http://localhost:" + cluster.getNameNode().getHttpAddress().getPort());
    }

    String ownerOf(String path) throws IOException {
        return cluster.getFileSystem()
                .getFileStatus(new org.apache.hadoop.fs.Path(path))
                .getOwner();
    }

    long countTokens() {
        return tokens().getCurrentTokensSize();
    }

    void forgetTokens() throws IOException {
        tokens().stopThreads();
        tokens().reset();
        tokens().startThreads();
    }

    @Override
    public void close() {
        cluster.close();
    }

    private DelegationTokenSecretManager tokens() {
        return NameNodeAdapter.getDtSecretManager(cluster.getNamesystem());
    }
}
