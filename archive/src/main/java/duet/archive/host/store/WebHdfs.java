package duet.archive.host.store;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.net.UrlEscapers;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Json;
import duet.model.Secret;
import duet.model.Store;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The HTTP of WebHDFS: finding the active NameNode, following it to a DataNode, and reading its errors. */
final class WebHdfs {
    private static final int CONNECT_MILLIS = 10_000;
    private static final int READ_MILLIS = 60_000;
    private static final int MOST_ERROR_BYTES = 1 << 16;

    private final HdfsFolder folder;
    private volatile int active;

    WebHdfs(HdfsFolder folder) {
        this.folder = folder;
    }

    static String encode(String parameter) {
        return UrlEscapers.urlFormParameterEscaper().escape(parameter);
    }

    @CanIgnoreReturnValue
    JsonNode call(String method, String key, String operation) throws IOException {
        try (InputStream in = ask(method, key, operation).getInputStream()) {
            return Json.MAPPER.readTree(in);
        }
    }

    InputStream read(String key) throws IOException {
        HttpURLConnection answer = ask("GET", key, "OPEN");
        // A gateway answers by itself.
        return (answer.getHeaderField("Location") == null ? answer : check(follow(answer, "GET"), key))
                .getInputStream();
    }

    void write(String key, Store.Content content) throws IOException {
        HttpURLConnection node = follow(ask("PUT", key, "CREATE&overwrite=true&permission=640"), "PUT");
        try {
            node.setDoOutput(true);
            node.setRequestProperty("Content-Type", "application/octet-stream");
            node.setChunkedStreamingMode(1 << 16);
            OutputStream out = node.getOutputStream();
            content.writeTo(out);
            out.close();
            check(node, key);
        } finally {
            node.disconnect();
        }
    }

    private HttpURLConnection ask(String method, String key, String operation) throws IOException {
        String path = Stream.of((folder.path() + "/" + key).split("/"))
                .map(UrlEscapers.urlPathSegmentEscaper()::escape)
                .collect(joining("/"));
        Secret token = folder.token();
        String query = "?op=" + operation
                + (token == null ? "&user.name=" + encode(folder.user()) : "&delegation=" + encode(token.value()));
        int first = active;
        List<String> failures = new ArrayList<>();
        for (int i = 0; i < folder.nameNodes().size(); i++) {
            int node = (first + i) % folder.nameNodes().size();
            try {
                HttpURLConnection answer =
                        check(connect(folder.nameNodes().get(node) + "/webhdfs/v1" + path + query, method), key);
                active = node;
                return answer;
            } catch (NoSuchFileException e) {
                throw e;
            } catch (IOException e) {
                failures.add(folder.nameNodes().get(node).getAuthority() + ": " + e.getMessage());
            }
        }
        throw new IOException(String.join("; ", failures));
    }

    private static HttpURLConnection follow(HttpURLConnection redirect, String method) throws IOException {
        String location = redirect.getHeaderField("Location");
        redirect.getInputStream().close();
        if (location == null || !location.matches("https?://.*")) {
            throw new IOException("the NameNode named no DataNode");
        }
        return connect(location, method);
    }

    private static HttpURLConnection connect(String url, String method) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) new URL(url).openConnection();
        connection.setRequestMethod(method);
        connection.setInstanceFollowRedirects(false);
        connection.setConnectTimeout(CONNECT_MILLIS);
        connection.setReadTimeout(READ_MILLIS);
        return connection;
    }

    /** The JDK's own error would quote the URL, which may hold the token. */
    @CanIgnoreReturnValue
    private static HttpURLConnection check(HttpURLConnection connection, String key) throws IOException {
        int status = connection.getResponseCode();
        if (status < HttpURLConnection.HTTP_BAD_REQUEST) {
            return connection;
        }
        JsonNode error = errorOf(connection);
        if (error.path("exception").asText().equals("FileNotFoundException")) {
            throw new NoSuchFileException(key);
        }
        throw new IOException("HTTP " + status + " for " + key + ": "
                + error.path("message").asText().lines().findFirst().orElse("no reason given"));
    }

    private static JsonNode errorOf(HttpURLConnection connection) throws IOException {
        try (InputStream in = requireNonNullElse(connection.getErrorStream(), InputStream.nullInputStream())) {
            return Json.MAPPER.readTree(in.readNBytes(MOST_ERROR_BYTES)).path("RemoteException");
        } catch (JsonProcessingException e) {
            return MissingNode.getInstance();
        }
    }
}
