package duet.archive.host.store;

import duet.model.Secret;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where an archive lies in HDFS.
 *
 * @param nameNodes the HTTP addresses of the NameNodes, of which one is active, or of a gateway
 * @param token a delegation token, for a cluster that does not take the user's word
 */
public record HdfsFolder(
        List<URI> nameNodes,
        String path,
        String user,
        @Nullable Secret token) {
    @Override
    public String toString() {
        return "webhdfs://" + nameNodes.get(0).getAuthority() + path;
    }
}
