package duet.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Multimaps;
import com.google.common.net.HostAndPort;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Threads;
import duet.state.Status;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers /metrics and /health over HTTP. */
public final class PrometheusEndpoint implements AutoCloseable {
    private final Supplier<Map<String, Status>> status;
    private final Duration silence;
    private final ExecutorService threads = Executors.newFixedThreadPool(4, Threads.named("http"));
    private @Nullable HttpServer server;

    /** {@code status} throws while it is not to be had. A queue that goes unread for {@code silence} is unhealthy. */
    public PrometheusEndpoint(Supplier<Map<String, Status>> status, Duration silence) {
        this.status = status;
        this.silence = silence;
    }

    /** Does nothing once it has succeeded. The controller that led before may still have the port. */
    public synchronized void listenOn(HostAndPort address) {
        if (server != null || threads.isShutdown()) {
            return;
        }
        try {
            server = HttpServer.create(new InetSocketAddress(address.getHost(), address.getPort()), 0);
        } catch (IOException e) {
            throw Problem.UNAVAILABLE.error("cannot listen on " + address + ": " + e.getMessage(), e);
        }
        server.createContext("/metrics", exchange -> answer(exchange, this::metrics));
        server.createContext("/health", exchange -> answer(exchange, this::health));
        server.setExecutor(threads);
        server.start();
    }

    @Override
    public synchronized void close() {
        if (server != null) {
            server.stop(0);
        }
        threads.shutdown();
    }

    private String metrics() {
        StringBuilder text = new StringBuilder();
        Multimaps.index(StatusMetrics.of(status.get()), Series::prometheusName)
                .asMap()
                .forEach((name, family) -> {
                    Series first = family.iterator().next();
                    text.append("# HELP " + name + " The Graphite series " + first.graphitePattern() + "\n");
                    text.append("# TYPE " + name + (first.isTotal() ? " counter\n" : " gauge\n"));
                    family.forEach(
                            series -> text.append(name + series.prometheusLabels() + " " + series.value() + "\n"));
                });
        return text.toString();
    }

    private String health() {
        status.get().values().forEach(this::requireHealthy);
        return "ok\n";
    }

    private void requireHealthy(Status now) {
        for (Status.Notice notice : now.notices()) {
            if (notice.subject().topic().isVital()) {
                throw Problem.UNAVAILABLE.error(notice.subject() + ": " + notice.message());
            }
        }
        Instant polledAt = now.controller().polledAt();
        if (polledAt == null || polledAt.plus(silence).isBefore(Instant.now())) {
            throw Problem.UNAVAILABLE.error("the primary's queue is not being read");
        }
    }

    private static void answer(HttpExchange exchange, Supplier<String> page) throws IOException {
        int code = 200;
        String text;
        try {
            text = page.get();
        } catch (DuetException e) {
            code = 503;
            text = e.getMessage() + "\n";
        }
        byte[] body = text.getBytes(UTF_8);
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
            exchange.sendResponseHeaders(code, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
