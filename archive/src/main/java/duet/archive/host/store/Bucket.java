package duet.archive.host.store;

import duet.model.Secret;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * Where an archive lies in S3-compatible storage.
 *
 * @param prefix empty, or a folder with a slash at its end
 * @param endpoint null for Amazon's own
 * @param key null if the SDK is to find credentials on each host
 * @param profile the only place where it is to look for them
 */
public record Bucket(
        String name,
        String prefix,
        String region,
        @Nullable URI endpoint,
        @Nullable AccessKey key,
        @Nullable String profile) {
    /** Credentials that the configuration gives. */
    public record AccessKey(String id, Secret secret) {}

    @Override
    public String toString() {
        return "s3://" + name + "/" + prefix;
    }

    public Bucket under(String folder) {
        return new Bucket(name, prefix + folder + "/", region, endpoint, key, profile);
    }
}
