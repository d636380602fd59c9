package duet.archive.host.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Store;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.Consumer;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/** A bucket of S3-compatible storage. The SDK repeats requests that were throttled or broke off. */
public final class S3Store implements Store {
    private static final int ATTEMPTS = 6;

    private final Bucket bucket;
    private final S3Client client;

    @FunctionalInterface
    private interface Exchange<T> {
        T run() throws IOException;
    }

    public S3Store(Bucket bucket) {
        this.bucket = bucket;
        Bucket.AccessKey key = bucket.key();
        S3ClientBuilder builder = S3Client.builder()
                .region(Region.of(bucket.region()))
                // The mode "auto", which a host's settings may name, asks a cloud's metadata service.
                .defaultsMode(DefaultsMode.LEGACY)
                .credentialsProvider(
                        key == null
                                ? new HostCredentials(bucket.profile())
                                : StaticCredentialsProvider.create(AwsBasicCredentials.create(
                                        key.id(), key.secret().value())))
                .httpClientBuilder(UrlConnectionHttpClient.builder()
                        .connectionTimeout(Duration.ofSeconds(10))
                        .socketTimeout(Duration.ofMinutes(1)))
                // Not every compatible store knows the SDK's checksums. Each upload carries an MD5 instead.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(service -> service.chunkedEncodingEnabled(false))
                .overrideConfiguration(settings -> settings.apiCallAttemptTimeout(Duration.ofMinutes(10))
                        .retryStrategy(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                .maxAttempts(ATTEMPTS)
                                .build()));
        if (bucket.endpoint() != null) {
            builder.endpointOverride(bucket.endpoint()).forcePathStyle(true);
        }
        client = builder.build();
    }

    @Override
    public void put(String key, Content content) throws IOException {
        exchange(key, () -> {
            S3Upload upload = new S3Upload(client, bucket.name(), objectOf(key));
            try {
                content.writeTo(upload);
                upload.publish();
            } catch (IOException | RuntimeException e) {
                upload.discard(e);
                throw e;
            }
            return upload;
        });
    }

    @Override
    public InputStream get(String key) throws IOException {
        return exchange(
                key,
                () -> client.getObject(request -> request.bucket(bucket.name()).key(objectOf(key))));
    }

    @Override
    public OptionalLong size(String key) throws IOException {
        try {
            return OptionalLong.of(exchange(
                            key,
                            () -> client.headObject(
                                    request -> request.bucket(bucket.name()).key(objectOf(key))))
                    .contentLength());
        } catch (NoSuchFileException e) {
            return OptionalLong.empty();
        }
    }

    @Override
    public void list(String folder, Consumer<Entry> visitor) throws IOException {
        exchange(folder, () -> {
            client
                    .listObjectsV2Paginator(
                            request -> request.bucket(bucket.name()).prefix(objectOf(folder) + "/"))
                    .contents()
                    .stream()
                    .map(object ->
                            new Entry(object.key().substring(bucket.prefix().length()), object.size()))
                    // Some tools stand an empty object in for each folder.
                    .filter(entry -> Keys.isValid(entry.key()))
                    .forEach(visitor);
            return folder;
        });
    }

    @Override
    public void delete(String key) throws IOException {
        exchange(
                key,
                () -> client.deleteObject(
                        request -> request.bucket(bucket.name()).key(objectOf(key))));
    }

    @Override
    public void close() {
        client.close();
    }

    private String objectOf(String key) {
        return bucket.prefix() + Keys.check(key);
    }

    @CanIgnoreReturnValue
    private static <T> T exchange(String key, Exchange<T> exchange) throws IOException {
        try {
            return exchange.run();
        } catch (NoSuchKeyException e) {
            throw new NoSuchFileException(key);
        } catch (SdkException e) {
            throw new IOException(key + ": " + e.getMessage(), e);
        }
    }
}
