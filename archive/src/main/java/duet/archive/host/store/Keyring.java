package duet.archive.host.store;

import com.google.crypto.tink.InsecureSecretKeyAccess;
import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.RegistryConfiguration;
import com.google.crypto.tink.StreamingAead;
import com.google.crypto.tink.TinkJsonProtoKeysetFormat;
import com.google.crypto.tink.streamingaead.AesGcmHkdfStreamingParameters;
import com.google.crypto.tink.streamingaead.StreamingAeadConfig;
import duet.model.Problem;
import duet.model.Secret;
import java.security.GeneralSecurityException;
import java.util.Optional;

/** The content of a key file: a Tink keyset whose primary key encrypts, and all of whose keys decrypt. */
public final class Keyring {
    static final int SEGMENT_BYTES = 1 << 16;
    static final int HEADER_BYTES = 40;
    static final int TAG_BYTES = 16;
    private static final int KEY_BYTES = 32;

    private final KeysetHandle keys;
    private final StreamingAead cipher;

    private Keyring(KeysetHandle keys) throws GeneralSecurityException {
        for (int i = 0; i < keys.size(); i++) {
            if (!keys.getAt(i).getKey().getParameters().equals(parameters())) {
                throw new GeneralSecurityException();
            }
        }
        this.keys = keys;
        cipher = keys.getPrimitive(RegistryConfiguration.get(), StreamingAead.class);
    }

    public static Keyring parse(Secret text) {
        try {
            StreamingAeadConfig.register();
            return new Keyring(TinkJsonProtoKeysetFormat.parseKeyset(text.value(), InsecureSecretKeyAccess.get()));
        } catch (GeneralSecurityException | RuntimeException e) {
            // The parser's message may quote the file.
            throw Problem.USAGE.error("the key file is not one that was made by: duet archive key");
        }
    }

    /** The text of a key file with a new primary key, and with the keys of an earlier one. */
    public static Secret withNewKey(Optional<Secret> earlier) {
        try {
            StreamingAeadConfig.register();
            KeysetHandle.Builder keys = earlier.map(text -> KeysetHandle.newBuilder(parse(text).keys))
                    .orElseGet(KeysetHandle::newBuilder);
            keys.addEntry(KeysetHandle.generateEntryFromParameters(parameters())
                    .withRandomId()
                    .makePrimary());
            return new Secret(TinkJsonProtoKeysetFormat.serializeKeyset(keys.build(), InsecureSecretKeyAccess.get()));
        } catch (GeneralSecurityException e) {
            throw Problem.FAILED.error("cannot make a key: " + e.getMessage(), e);
        }
    }

    /** As the key file spells it. */
    public String primaryId() {
        return Integer.toUnsignedString(keys.getPrimary().getId());
    }

    StreamingAead cipher() {
        return cipher;
    }

    private static AesGcmHkdfStreamingParameters parameters() throws GeneralSecurityException {
        return AesGcmHkdfStreamingParameters.builder()
                .setKeySizeBytes(KEY_BYTES)
                .setDerivedAesGcmKeySizeBytes(KEY_BYTES)
                .setHkdfHashType(AesGcmHkdfStreamingParameters.HashType.SHA256)
                .setCiphertextSegmentSizeBytes(SEGMENT_BYTES)
                .build();
    }
}
