package duet.archive.host.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import duet.model.Json;
import duet.model.Secret;
import duet.model.Store;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import org.gaul.s3proxy.AuthenticationType;
import org.gaul.s3proxy.S3Proxy;
import org.jclouds.ContextBuilder;
import org.jclouds.blobstore.BlobStoreContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;

/** Credentials that the SDK finds, against a real S3 server that checks signatures. */
class HostCredentialsTest {
    private static final String KEYS = "aws_access_key_id = duet\naws_secret_access_key = secret\n";
    private static BlobStoreContext blobs;
    private static S3Proxy server;

    private final Properties usual = (Properties) System.getProperties().clone();

    @TempDir
    Path home;

    @BeforeAll
    static void startServer() throws Exception {
        assertThat(SdkSystemSetting.AWS_EC2_METADATA_DISABLED.getBooleanValue())
                .as("look-ups of metadata are off, as Maven sets it")
                .contains(true);
        blobs = ContextBuilder.newBuilder("transient")
                .credentials("duet", "secret")
                .build(BlobStoreContext.class);
        blobs.getBlobStore().createContainerInLocation(null, "bucket");
        server = S3Proxy.builder()
                .blobStore(blobs.getBlobStore())
                .endpoint(URI.create("http://127.0.0.1:0"))
                .awsAuthentication(AuthenticationType.AWS_V2_OR_V4, "duet", "secret")
                // It refuses a session's token as unknown otherwise.
                .ignoreUnknownHeaders(true)
                .build();
        server.start();
    }

    @AfterAll
    static void stopServer() throws Exception {
        server.stop();
        blobs.close();
    }

    @BeforeEach
    void moveHome() {
        System.setProperty(
                "aws.sharedCredentialsFile", home.resolve("credentials").toString());
        System.setProperty("aws.configFile", home.resolve("config").toString());
    }

    @AfterEach
    void restoreProperties() {
        System.setProperties(usual);
    }

    @Test
    void aHostWithoutCredentialsSaysSoAndWorksOnceItHasSome() throws IOException {
        try (Store store = storeOf(null, null)) {
            assertThatThrownBy(() -> store.size("any"))
                    .isInstanceOf(IOException.class)
                    .hasMessageContainingAll("has no credentials for S3", "InstanceProfileCredentialsProvider");
            Files.writeString(home.resolve("credentials"), "[default]\n" + KEYS);
            assertWorks(store);
        }
    }

    @Test
    void aKeyThatIsReplacedInItsFileIsTakenUp() throws IOException {
        Files.writeString(home.resolve("credentials"), "[default]\n" + KEYS.replace("= secret", "= retired"));
        try (Store store = storeOf(null, null)) {
            assertThatThrownBy(() -> store.get("any")).hasMessageContaining("403");
            await().ignoreExceptions().untilAsserted(() -> {
                Files.writeString(home.resolve("credentials"), "[default]\n" + KEYS);
                assertWorks(store);
            });
        }
    }

    @Test
    void aNamedProfileIsTheOnlySource() throws IOException {
        System.setProperty("aws.accessKeyId", "duet");
        System.setProperty("aws.secretAccessKey", "another");
        Files.writeString(home.resolve("credentials"), "[backups]\n" + KEYS);
        try (Store named = storeOf(null, "backups");
                Store misspelt = storeOf(null, "backup")) {
            assertWorks(named);
            assertThatThrownBy(() -> misspelt.size("any")).hasMessageContainingAll("has no credentials", "'backup'");
        }
    }

    @Test
    void whatABrokenHelperPrintsIsNotShown() throws IOException {
        Files.writeString(home.resolve("config"), "[profile helped]\ncredential_process = echo s3cret\n");
        try (Store store = storeOf(null, "helped")) {
            assertThatThrownBy(() -> store.size("any"))
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("process")
                    .rootCause()
                    .hasMessageNotContaining("s3cret");
        }
    }

    @Test
    void aProfileCanAssumeARole() throws IOException {
        List<String> requests = new CopyOnWriteArrayList<>();
        HttpServer sts = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        sts.createContext("/", exchange -> {
            requests.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody()
                    .write("""
                    <AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>duet</AccessKeyId>
                    <SecretAccessKey>secret</SecretAccessKey><SessionToken>session</SessionToken><Expiration>%s</Expiration>
                    </Credentials><AssumedRoleUser><Arn>arn:aws:sts::1:assumed-role/archive/duet</Arn></AssumedRoleUser>
                    </AssumeRoleResult></AssumeRoleResponse>""".formatted(Instant.now().plusSeconds(3600)).getBytes(UTF_8));
            exchange.close();
        });
        URI address = URI.create("http://127.0.0.1:" + sts.getAddress().getPort());
        System.setProperty("aws.endpointUrlSts", address.toString());
        Files.writeString(home.resolve("config"), """
                [profile own]
                aws_access_key_id = weaker
                aws_secret_access_key = weaker
                [profile archive]
                role_arn = arn:aws:iam::1:role/archive
                source_profile = own
                region = us-east-1
                """);
        sts.start();
        try (StsClient client = StsClient.builder().region(Region.US_EAST_1).build();
                Store store = storeOf(null, "archive")) {
            // Before anything is sent, so that nothing can go to Amazon.
            assertThat(client.serviceClientConfiguration().endpointOverride()).contains(address);
            assertWorks(store);
            assertThat(requests).singleElement().asString().contains("Action=AssumeRole", "role%2Farchive");
        } finally {
            sts.stop(0);
        }
    }

    @Test
    void anArchiveWithAKeyNeitherUsesTheHostsCredentialsNorSwitchesThemOffForOthers() throws IOException {
        Files.writeString(home.resolve("credentials"), "[default]\n" + KEYS);
        try (Store store = storeOf(new Bucket.AccessKey("duet", new Secret("mistaken")), null)) {
            assertThatThrownBy(() -> store.get("any")).hasMessageContaining("403");
        }
        assertThat(System.getProperty(SdkSystemSetting.AWS_EC2_METADATA_DISABLED.property()))
                .isNull();
    }

    private static void assertWorks(Store store) throws IOException {
        store.put("file", out -> out.write(new byte[3]));
        assertThat(store.size("file")).hasValue(3);
    }

    /** As an agent gets it for a further database. */
    private static Store storeOf(Bucket.AccessKey key, String profile) {
        Bucket bucket =
                new Bucket("bucket", "", "us-east-1", URI.create("http://127.0.0.1:" + server.getPort()), key, profile);
        return new S3Store(Json.read(Json.write(bucket), Bucket.class).under("risk"));
    }
}
