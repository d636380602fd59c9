package duet.metrics;

import com.codahale.metrics.MetricRegistry;
import com.codahale.metrics.graphite.Graphite;
import com.codahale.metrics.graphite.GraphiteReporter;
import duet.config.GraphiteConfig;
import duet.model.Problem;
import duet.state.Status;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.function.Supplier;

/** Sends the current status to Graphite, on a connection of its own each time. No stage ever waits for it. */
public final class GraphiteFeed implements Runnable {
    private static final int CONNECT_MILLIS = 5000;

    private final GraphiteConfig config;
    private final Supplier<Status> status;

    public GraphiteFeed(GraphiteConfig config, Supplier<Status> status) {
        this.config = config;
        this.status = status;
    }

    @Override
    public void run() {
        MetricRegistry registry = new MetricRegistry();
        StatusMetrics.of(status.get()).forEach((name, value) -> registry.registerGauge(name, () -> value));
        // The reporter would neither time out nor say that it failed.
        try (Socket probe = new Socket()) {
            probe.connect(new InetSocketAddress(config.host(), config.port()), CONNECT_MILLIS);
        } catch (IOException e) {
            throw Problem.UNAVAILABLE.error(
                    "cannot reach Graphite at " + config.host() + ":" + config.port() + ": " + e, e);
        }
        try (GraphiteReporter reporter = GraphiteReporter.forRegistry(registry)
                .prefixedWith(config.prefix())
                .build(new Graphite(config.host(), config.port()))) {
            reporter.report();
        }
    }
}
