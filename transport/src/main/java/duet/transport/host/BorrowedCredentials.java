package duet.transport.host;

import com.google.common.io.BaseEncoding;
import com.jcraft.jsch.Identity;
import duet.model.Problem;
import duet.model.Threads;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import duet.transport.rpc.Peer;
import duet.transport.ssh.Credentials;
import duet.transport.ssh.KnownHosts;
import java.util.List;
import java.util.function.Supplier;

/** Logs in as the controller, which signs each login itself: no private key ever reaches a database host. */
public final class BorrowedCredentials implements Credentials {
    private final Supplier<Peer> controller;

    /** Asks for all that is public about the controller's credentials. */
    record Describe() implements Call<Description> {
        @Override
        public Class<Description> replyType() {
            return Description.class;
        }
    }

    record Description(KnownHosts knownHosts, List<Key> keys) {}

    record Key(String algorithm, String base64) {
        static Key of(Identity identity) {
            return new Key(identity.getAlgName(), BaseEncoding.base64().encode(identity.getPublicKeyBlob()));
        }
    }

    record Sign(Key key, String algorithm, String base64) implements Call<Signed> {
        @Override
        public Class<Signed> replyType() {
            return Signed.class;
        }
    }

    record Signed(String base64) {}

    public BorrowedCredentials(Supplier<Peer> controller) {
        this.controller = controller;
    }

    /** The controller's half. */
    public static void lend(Handlers handlers, Credentials own) {
        handlers.answer(
                Describe.class,
                call -> new Description(
                        own.knownHosts(), own.identities().stream().map(Key::of).toList()));
        handlers.answer(
                Sign.class,
                call -> own.identities().stream()
                        .filter(identity -> Key.of(identity).equals(call.key()))
                        .findFirst()
                        .map(identity ->
                                identity.getSignature(BaseEncoding.base64().decode(call.base64()), call.algorithm()))
                        .map(signature -> new Signed(BaseEncoding.base64().encode(signature)))
                        .orElseThrow(() -> Problem.UNAVAILABLE.error("cannot sign with the SSH key any more")));
    }

    @Override
    public KnownHosts knownHosts() {
        return ask(new Describe()).knownHosts();
    }

    @Override
    public List<Identity> identities() {
        return ask(new Describe()).keys().stream().<Identity>map(Borrowed::new).toList();
    }

    private <R> R ask(Call<R> call) {
        return Threads.await(controller.get().start(call));
    }

    private final class Borrowed implements Identity {
        private final Key key;

        Borrowed(Key key) {
            this.key = key;
        }

        @Override
        public byte[] getSignature(byte[] data, String algorithm) {
            return BaseEncoding.base64()
                    .decode(ask(new Sign(key, algorithm, BaseEncoding.base64().encode(data)))
                            .base64());
        }

        @Override
        public byte[] getSignature(byte[] data) {
            return getSignature(data, key.algorithm());
        }

        @Override
        public byte[] getPublicKeyBlob() {
            return BaseEncoding.base64().decode(key.base64());
        }

        @Override
        public String getAlgName() {
            return key.algorithm();
        }

        @Override
        public String getName() {
            return "the controller's key";
        }

        @Override
        public boolean setPassphrase(byte[] passphrase) {
            return true;
        }

        @Override
        public boolean isEncrypted() {
            return false;
        }

        @Override
        public void clear() {}
    }
}
