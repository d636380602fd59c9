package duet.archive.host.store;

import duet.model.Secret;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where an archive lies in HDFS.
 *
 * @param nameNodes the HTTP addresses of the NameNodes, of which one is active, or of a gateway
 * @param user who Duet says it is, to a cluster that takes its word
 * @param token a delegation token, which serves until it lapses
 * @param kerberos what gets Duet tokens of its own
 */
public record HdfsFolder(
        List<URI> nameNodes,
        String path,
        @Nullable String user,
        @Nullable Secret token,
        @Nullable Kerberos kerberos) {
    @Override
    public String toString() {
        return "webhdfs://" + nameNodes.get(0).getAuthority() + path;
    }

    public HdfsFolder under(String folder) {
        return new HdfsFolder(nameNodes, path + "/" + folder, user, token, kerberos);
    }
}
