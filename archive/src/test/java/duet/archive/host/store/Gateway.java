package duet.archive.host.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Stands before a real NameNode and, like HttpFS, drops a rename's options. It can answer some requests itself. */
final class Gateway implements AutoCloseable {
    private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final URI nameNode;
    private volatile Rule rule = new Rule("", 0, "");

    private record Rule(String pattern, int status, String body) {}

    Gateway(URI nameNode) throws IOException {
        this.nameNode = nameNode;
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    URI address() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    void answer(String urlPattern, int status, String body) {
        rule = new Rule(urlPattern, status, body);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdown();
    }

    private void serve(HttpExchange exchange) throws IOException {
        String url = exchange.getRequestURI().toString().replace("&renameoptions=OVERWRITE", "");
        if (url.matches(rule.pattern())) {
            reply(exchange, rule.status(), rule.body().getBytes(UTF_8));
            return;
        }
        HttpURLConnection real =
                (HttpURLConnection) URI.create(nameNode + url).toURL().openConnection();
        real.setRequestMethod(exchange.getRequestMethod());
        real.setInstanceFollowRedirects(false);
        if (real.getHeaderField("Location") != null) {
            exchange.getResponseHeaders().set("Location", real.getHeaderField("Location"));
        }
        try (InputStream in = real.getResponseCode() < 400 ? real.getInputStream() : real.getErrorStream()) {
            reply(exchange, real.getResponseCode(), in.readAllBytes());
        }
    }

    private static void reply(HttpExchange exchange, int status, byte[] body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
