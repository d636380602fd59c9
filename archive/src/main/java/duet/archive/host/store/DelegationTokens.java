package duet.archive.host.store;

import static duet.archive.host.store.HdfsRequest.encode;

import com.fasterxml.jackson.databind.JsonNode;
import duet.model.Secret;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Gets tokens by Kerberos, and replaces each halfway through its life so that none lapses under an upload. If requests
 * used Kerberos themselves, the NameNode would make and remember a token for every file.
 */
final class DelegationTokens {
    /** The controller opens an archive anew for each look at it, and each database has one. */
    private static final Map<Kerberos, DelegationTokens> OF_THIS_PROCESS = new ConcurrentHashMap<>();

    private final Kerberos kerberos;
    /** Gateways do not take each other's. */
    private final Map<URI, Token> byServer = new HashMap<>();

    private record Token(Secret value, Instant replaceAt) {}

    private DelegationTokens(Kerberos kerberos) {
        this.kerberos = kerberos;
    }

    static DelegationTokens of(Kerberos kerberos) {
        return OF_THIS_PROCESS.computeIfAbsent(kerberos, DelegationTokens::new);
    }

    synchronized Secret get(URI server) throws IOException {
        Token token = byServer.get(server);
        if (token == null || Instant.now().isAfter(token.replaceAt())) {
            token = fetch(server);
            byServer.put(server, token);
        }
        return token.value();
    }

    /** Unless another thread has replaced it already. */
    synchronized void forget(Secret refused) {
        byServer.values().removeIf(token -> token.value().equals(refused));
    }

    private Token fetch(URI server) throws IOException {
        String token =
                ask(server, "GET", "GETDELEGATIONTOKEN").at("/Token/urlString").asText();
        if (token.isEmpty()) {
            throw new IOException("the cluster gives no token: Kerberos seems to be off there");
        }
        // Only a renewal tells when a token ends.
        Instant end = Instant.ofEpochMilli(ask(server, "PUT", "RENEWDELEGATIONTOKEN&token=" + encode(token))
                .path("long")
                .asLong());
        Instant now = Instant.now();
        return new Token(new Secret(token), now.plus(Duration.between(now, end).dividedBy(2)));
    }

    private JsonNode ask(URI server, String method, String operation) throws IOException {
        return new HdfsRequest(method, server + "/webhdfs/v1/?op=" + operation, "a token of " + kerberos.principal())
                .authorized(Spnego.authorization(kerberos, server.toURL().getHost()))
                .json();
    }
}
