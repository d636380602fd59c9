package duet.archive.host.store;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.net.UrlEscapers;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Json;
import duet.model.Store;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.nio.file.NoSuchFileException;
import java.util.Set;

/** One HTTP request of WebHDFS, and the reading of its errors. None quotes the URL, which may hold a token. */
final class HdfsRequest {
    private static final int CONNECT_MILLIS = 10_000;
    private static final int READ_MILLIS = 60_000;
    private static final int MOST_ERROR_BYTES = 1 << 16;

    private final HttpURLConnection connection;
    private final String subject;

    /** The server does not believe who is asking. */
    static final class NotLoggedIn extends IOException {
        NotLoggedIn(String message) {
            super(message);
        }
    }

    HdfsRequest(String method, String url, String subject) throws IOException {
        this.subject = subject;
        connection = (HttpURLConnection) new URL(url).openConnection();
        connection.setRequestMethod(method);
        connection.setInstanceFollowRedirects(false);
        connection.setConnectTimeout(CONNECT_MILLIS);
        connection.setReadTimeout(READ_MILLIS);
    }

    static String encode(String parameter) {
        return UrlEscapers.urlFormParameterEscaper().escape(parameter);
    }

    HdfsRequest authorized(String authorization) {
        connection.setRequestProperty("Authorization", authorization);
        return this;
    }

    /** Throws unless the answer is a success or a redirect. */
    @CanIgnoreReturnValue
    HdfsRequest send() throws IOException {
        int status = connection.getResponseCode();
        if (status < HttpURLConnection.HTTP_BAD_REQUEST) {
            return this;
        }
        JsonNode error = error();
        String kind = error.path("exception").asText();
        if (kind.equals("FileNotFoundException")) {
            throw new NoSuchFileException(subject);
        }
        boolean unknown = status == HttpURLConnection.HTTP_UNAUTHORIZED;
        String message = "HTTP " + status + " for " + subject + ": "
                + error.path("message")
                        .asText()
                        .lines()
                        .findFirst()
                        .orElse(unknown ? "the cluster wants a Kerberos login" : "no reason given");
        throw unknown || Set.of("InvalidToken", "SecurityException").contains(kind)
                ? new NotLoggedIn(message)
                : new IOException(message);
    }

    boolean isRedirected() throws IOException {
        return send().connection.getResponseCode() >= HttpURLConnection.HTTP_MULT_CHOICE;
    }

    /** Throws unless the answer is a success. */
    InputStream answer() throws IOException {
        if (isRedirected()) {
            connection.disconnect();
            throw new IOException(
                    "HTTP " + connection.getResponseCode() + " for " + subject + ": a redirect instead of an answer");
        }
        return connection.getInputStream();
    }

    JsonNode json() throws IOException {
        try (InputStream in = answer()) {
            return Json.MAPPER.readTree(in);
        }
    }

    /** The same request to the DataNode that the answer names. */
    HdfsRequest follow() throws IOException {
        String location = send().connection.getHeaderField("Location");
        connection.getInputStream().close();
        if (location == null || !location.matches("https?://.*")) {
            throw new IOException("the NameNode named no DataNode");
        }
        return new HdfsRequest(connection.getRequestMethod(), location, subject);
    }

    void upload(Store.Content content) throws IOException {
        try {
            connection.setDoOutput(true);
            connection.setRequestProperty("Content-Type", "application/octet-stream");
            connection.setChunkedStreamingMode(1 << 16);
            OutputStream out = connection.getOutputStream();
            content.writeTo(out);
            out.close();
            answer().close();
        } finally {
            connection.disconnect();
        }
    }

    private JsonNode error() throws IOException {
        try (InputStream in = requireNonNullElse(connection.getErrorStream(), InputStream.nullInputStream())) {
            return Json.MAPPER.readTree(in.readNBytes(MOST_ERROR_BYTES)).path("RemoteException");
        } catch (JsonProcessingException e) {
            return MissingNode.getInstance();
        }
    }
}
