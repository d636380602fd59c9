package duet.alerts;

import com.google.common.base.Ascii;
import com.google.common.base.Suppliers;
import duet.model.DuetException;
import duet.model.Json;
import duet.model.Problem;
import duet.model.Secret;
import duet.model.Threads;
import duet.sites.Ports;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Posts each message as JSON. Errors name only the URL's host, since the rest may be a token. */
record Webhook(Secret url) implements Channel {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final Supplier<HttpClient> CLIENT = Suppliers.memoize(() -> HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(PATIENCE)
            .build());

    @Override
    public String name() {
        return "webhook";
    }

    @Override
    public void send(Message message) {
        HttpRequest request = request()
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(Json.write(message)))
                .build();
        int status;
        try {
            status = Threads.await(CLIENT.get()
                            .sendAsync(request, HttpResponse.BodyHandlers.discarding())
                            .orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS))
                    .statusCode();
        } catch (DuetException e) {
            // The client gives no reason for a refused connection, and this does.
            probe();
            throw Problem.UNAVAILABLE.error(
                    "cannot reach the webhook at " + request.uri().getHost() + ": " + e.getMessage());
        }
        if (status / 100 != 2) {
            throw Problem.UNAVAILABLE.error(
                    "the webhook at " + request.uri().getHost() + " answered with status " + status);
        }
    }

    @Override
    public void probe() {
        URI uri = request().build().uri();
        Ports.probe(
                "the webhook",
                uri.getHost(),
                uri.getPort() > 0 ? uri.getPort() : Ascii.equalsIgnoreCase(uri.getScheme(), "https") ? 443 : 80);
    }

    private HttpRequest.Builder request() {
        try {
            return HttpRequest.newBuilder(URI.create(url.value().strip()));
        } catch (IllegalArgumentException e) {
            throw Problem.USAGE.error("alerts.webhook: expected a URL that starts with https:// or http://");
        }
    }
}
