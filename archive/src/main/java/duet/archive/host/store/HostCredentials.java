package duet.archive.host.store;

import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.profiles.ProfileFileSupplier;
import software.amazon.awssdk.utils.IoUtils;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/** The credentials for S3 that the SDK finds on this host, and renews. */
final class HostCredentials implements AwsCredentialsProvider, SdkAutoCloseable {
    private final @Nullable String profile;
    private @Nullable AwsCredentialsProvider provider;

    HostCredentials(@Nullable String profile) {
        this.profile = profile;
    }

    @Override
    public synchronized AwsCredentials resolveCredentials() {
        try {
            if (provider == null) {
                provider = find();
            }
            return provider.resolveCredentials();
        } catch (RuntimeException e) {
            // An agent runs for weeks, and must see a file that was put right meanwhile.
            close();
            // The cause is left out, since it can quote what a credential_process printed.
            throw SdkClientException.create(
                    "the user " + System.getProperty("user.name") + " has no credentials for S3: " + e.getMessage());
        }
    }

    @Override
    public synchronized void close() {
        IoUtils.closeIfCloseable(provider, null);
        provider = null;
    }

    private AwsCredentialsProvider find() {
        ProfileFileSupplier rereading = ProfileFileSupplier.defaultSupplier();
        return profile == null
                ? DefaultCredentialsProvider.builder().profileFile(rereading).build()
                : ProfileCredentialsProvider.builder()
                        .profileFile(rereading)
                        .profileName(profile)
                        .build();
    }
}
