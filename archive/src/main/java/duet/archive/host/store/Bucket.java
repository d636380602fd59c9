package duet.archive.host.store;

import duet.model.Secret;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * Where an archive lies in S3-compatible storage.
 *
 * @param prefix empty, or a folder with a slash at its end
 * @param endpoint null for Amazon's own
 */
public record Bucket(
        String name, String prefix, String region, @Nullable URI endpoint, String accessKey, Secret secretKey) {
    @Override
    public String toString() {
        return "s3://" + name + "/" + prefix;
    }
}
