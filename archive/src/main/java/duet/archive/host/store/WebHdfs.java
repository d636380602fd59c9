package duet.archive.host.store;

import static duet.archive.host.store.HdfsRequest.encode;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.net.UrlEscapers;
import duet.model.Secret;
import duet.model.Store;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The operations of WebHDFS, each sent in Duet's name to the NameNode that is active. */
final class WebHdfs {
    private final HdfsFolder folder;
    private final @Nullable DelegationTokens tokens;
    private volatile int active;

    WebHdfs(HdfsFolder folder) {
        this.folder = folder;
        tokens = folder.kerberos() == null ? null : DelegationTokens.of(folder.kerberos());
    }

    JsonNode get(String key, String operation) throws IOException {
        return ask("GET", key, operation).json();
    }

    /** A NameNode replaces what has that name. HttpFS ignores the option, and answers false. */
    boolean rename(String key, String to) throws IOException {
        JsonNode answer = ask(
                        "PUT", key, "RENAME&renameoptions=OVERWRITE&destination=" + encode(folder.path() + "/" + to))
                .json();
        // With the option, a NameNode's yes is an empty answer.
        return answer.isMissingNode() || isYes(answer);
    }

    /** False if nothing was deleted, as when there is no such file. */
    boolean delete(String key) throws IOException {
        return isYes(ask("DELETE", key, "DELETE&recursive=false").json());
    }

    InputStream read(String key) throws IOException {
        HdfsRequest request = ask("GET", key, "OPEN");
        // A gateway answers by itself.
        return (request.isRedirected() ? request.follow() : request).answer();
    }

    void write(String key, Store.Content content) throws IOException {
        ask("PUT", key, "CREATE&overwrite=true&permission=640").follow().upload(content);
    }

    private static boolean isYes(JsonNode answer) {
        return answer.path("boolean").booleanValue();
    }

    private HdfsRequest ask(String method, String key, String operation) throws IOException {
        int first = active;
        List<String> failures = new ArrayList<>();
        for (int i = 0; i < folder.nameNodes().size(); i++) {
            int node = (first + i) % folder.nameNodes().size();
            try {
                HdfsRequest request = send(folder.nameNodes().get(node), method, key, operation);
                active = node;
                return request;
            } catch (NoSuchFileException e) {
                throw e;
            } catch (IOException e) {
                failures.add(folder.nameNodes().get(node).getAuthority() + ": " + e.getMessage());
            }
        }
        throw new IOException(String.join("; ", failures));
    }

    private HdfsRequest send(URI node, String method, String key, String operation) throws IOException {
        String path = Stream.of((folder.path() + "/" + key).split("/"))
                .map(UrlEscapers.urlPathSegmentEscaper()::escape)
                .collect(joining("/"));
        String url = node + "/webhdfs/v1" + path + "?op=" + operation;
        Secret token = tokens == null ? folder.token() : tokens.get(node);
        try {
            return new HdfsRequest(method, url + identity(token), key).send();
        } catch (HdfsRequest.NotLoggedIn e) {
            if (tokens == null) {
                throw e;
            }
            // Tokens can be cancelled, and a gateway that restarts forgets them.
            tokens.forget(requireNonNull(token));
            return new HdfsRequest(method, url + identity(tokens.get(node)), key).send();
        }
    }

    private String identity(@Nullable Secret token) {
        return token == null
                ? "&user.name=" + encode(requireNonNull(folder.user()))
                : "&delegation=" + encode(token.value());
    }
}
