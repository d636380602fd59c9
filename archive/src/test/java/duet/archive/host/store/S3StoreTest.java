package duet.archive.host.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duet.model.Secret;
import duet.model.Store;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.util.concurrent.atomic.AtomicInteger;
import org.gaul.s3proxy.AuthenticationType;
import org.gaul.s3proxy.S3Proxy;
import org.jclouds.ContextBuilder;
import org.jclouds.blobstore.BlobStore;
import org.jclouds.blobstore.BlobStoreContext;
import org.jclouds.http.HttpResponse;
import org.jclouds.http.HttpResponseException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class S3StoreTest extends StoreContract {
    private static final AtomicInteger TO_THROTTLE = new AtomicInteger();
    private static BlobStoreContext blobs;
    private static S3Proxy server;
    private static Store store;

    @BeforeAll
    static void startServer() throws Exception {
        blobs = ContextBuilder.newBuilder("transient")
                .credentials("duet", "secret")
                .build(BlobStoreContext.class);
        blobs.getBlobStore().createContainerInLocation(null, "bucket");
        server = S3Proxy.builder()
                .blobStore(throttling(blobs.getBlobStore()))
                .endpoint(URI.create("http://127.0.0.1:0"))
                .awsAuthentication(AuthenticationType.AWS_V2_OR_V4, "duet", "secret")
                .build();
        server.start();
        store = storeWith("secret");
    }

    @AfterAll
    static void stopServer() throws Exception {
        store.close();
        server.stop();
        blobs.close();
    }

    @Override
    Store store() {
        return store;
    }

    @Override
    int manyFiles() {
        return 1010;
    }

    @Test
    void aThrottledUploadIsRepeated() throws IOException {
        TO_THROTTLE.set(2);
        store.put("throttled", out -> out.write(7));
        assertThat(TO_THROTTLE.get()).isNegative();
        assertThat(read("throttled")).containsExactly(7);
    }

    @Test
    void aWrongSecretIsAnErrorThatDoesNotShowIt() throws IOException {
        try (Store other = storeWith("mistaken")) {
            assertThatThrownBy(() -> other.get("any"))
                    .hasMessageContaining("403")
                    .hasMessageNotContaining("mistaken");
        }
    }

    private static Store storeWith(String secret) {
        return new S3Store(new Bucket(
                "bucket",
                "in/here/",
                "us-east-1",
                URI.create("http://127.0.0.1:" + server.getPort()),
                new Bucket.AccessKey("duet", new Secret(secret)),
                null));
    }

    /** Makes the server answer some uploads with 503. */
    private static BlobStore throttling(BlobStore real) {
        return (BlobStore) Proxy.newProxyInstance(
                BlobStore.class.getClassLoader(), new Class<?>[] {BlobStore.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("putBlob") && TO_THROTTLE.getAndDecrement() > 0) {
                        throw new HttpResponseException(
                                "SlowDown",
                                null,
                                HttpResponse.builder().statusCode(503).build());
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
