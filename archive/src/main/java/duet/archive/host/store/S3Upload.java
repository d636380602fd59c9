package duet.archive.host.store;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.utils.Md5Utils;

/** Writes one object: in one request if it is small, and else in parts, of which only one is in memory. */
final class S3Upload extends OutputStream {
    /** The least that S3 takes. */
    private static final int PART_BYTES = 5 << 20;

    private final S3Client client;
    private final String bucket;
    private final String key;
    private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
    private final List<CompletedPart> parts = new ArrayList<>();
    private @Nullable String upload;

    S3Upload(S3Client client, String bucket, String key) {
        this.client = client;
        this.bucket = bucket;
        this.key = key;
    }

    @Override
    public void write(int one) {
        write(new byte[] {(byte) one}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        for (int done = 0; done < length; ) {
            if (pending.size() == PART_BYTES) {
                sendPart();
            }
            int count = Math.min(length - done, PART_BYTES - pending.size());
            pending.write(bytes, offset + done, count);
            done += count;
        }
    }

    void publish() {
        if (upload == null) {
            byte[] bytes = pending.toByteArray();
            client.putObject(
                    request -> request.bucket(bucket).key(key).contentMD5(Md5Utils.md5AsBase64(bytes)), bodyOf(bytes));
        } else {
            sendPart();
            client.completeMultipartUpload(request ->
                    request.bucket(bucket).key(key).uploadId(upload).multipartUpload(whole -> whole.parts(parts)));
        }
    }

    /** Parts that belong to no object are invisible, but are paid for. */
    void discard(Exception cause) {
        try {
            if (upload != null) {
                client.abortMultipartUpload(
                        request -> request.bucket(bucket).key(key).uploadId(upload));
            }
        } catch (SdkException e) {
            cause.addSuppressed(e);
        }
    }

    private void sendPart() {
        if (upload == null) {
            upload = client.createMultipartUpload(
                            request -> request.bucket(bucket).key(key))
                    .uploadId();
        }
        byte[] bytes = pending.toByteArray();
        int number = parts.size() + 1;
        String tag = client.uploadPart(
                        request -> request.bucket(bucket)
                                .key(key)
                                .uploadId(upload)
                                .partNumber(number)
                                .contentMD5(Md5Utils.md5AsBase64(bytes)),
                        bodyOf(bytes))
                .eTag();
        parts.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
        pending.reset();
    }

    private static RequestBody bodyOf(byte[] bytes) {
        return RequestBody.fromContentProvider(
                () -> new ByteArrayInputStream(bytes), bytes.length, "application/octet-stream");
    }
}
