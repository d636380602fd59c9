package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.concurrent.TimeUnit;
import org.gaul.s3proxy.AuthenticationType;
import org.gaul.s3proxy.S3Proxy;
import org.jclouds.ContextBuilder;
import org.jclouds.blobstore.BlobStoreContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The packaged agents against a real S3 server. */
@Tag("long")
class S3ArchiveIT {
    @Test
    void anEncryptedBucketStaysWholeThroughExpiriesThatRunBesideUploadsAndAreKilled() throws Exception {
        try (BlobStoreContext blobs = ContextBuilder.newBuilder("transient")
                        .credentials("duet", "secret")
                        .build(BlobStoreContext.class);
                Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL))) {
            blobs.getBlobStore().createContainerInLocation(null, "bucket");
            S3Proxy server = S3Proxy.builder()
                    .blobStore(blobs.getBlobStore())
                    .endpoint(URI.create("http://127.0.0.1:0"))
                    .awsAuthentication(AuthenticationType.AWS_V2_OR_V4, "duet", "secret")
                    .build();
            server.start();
            try {
                archiveTo(duet, server.getPort());
                expireBesideUploads(duet);
            } finally {
                server.stop();
            }
        }
    }

    private static void archiveTo(Installation duet, int port) throws IOException {
        Files.writeString(duet.sandbox.dir().resolve("s3.secret"), "secret");
        duet.duet("archive", "key", duet.sandbox.dir().resolve("keys.json").toString())
                .ok();
        duet.configure(config -> config.replaceFirst("directory: [^}]*", """
                s3: {url: "s3://bucket/duet", region: us-east-1, endpoint: "http://127.0.0.1:%d", access_key: duet,\
                 secret_key_file: s3.secret}, key_file: keys.json, keep: {everything_for: 1s}""".formatted(port)));
        duet.duet("init").ok();
        duet.startController();
    }

    private static void expireBesideUploads(Installation duet) throws Exception {
        duet.onMain("""
                create table t (id int) partition by range (id);
                create table settled partition of t for values from (0) to (100);
                create table growing partition of t default;
                insert into t select generate_series(1, 150)""");
        for (int round = 1; round <= 4; round++) {
            Process expiry = Cli.command(duet.sandbox.configFile(), "archive", "expire", "--yes")
                    .start();
            for (int version = 0; version < 6; version++) {
                duet.onMain("insert into t values (999)");
                duet.replicate("public.t");
            }
            if (!expiry.waitFor(500L * round, TimeUnit.MILLISECONDS)) {
                expiry.destroyForcibly().waitFor();
            }
        }
        duet.duet("archive", "expire", "--yes").ok();
        assertThat(duet.duet("archive", "list", "--json").json()).hasSizeBetween(1, 12);
        duet.duet("archive", "verify").ok();
        duet.duet("archive", "restore", "public.t", "--to", "reserve", "--as", "public.back")
                .ok();
        assertThat(duet.askReserve("select id from back order by 1"))
                .isEqualTo(duet.askMain("select id from t order by 1"));
    }
}
