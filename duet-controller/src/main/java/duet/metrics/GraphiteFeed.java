package duet.metrics;

import com.codahale.metrics.MetricRegistry;
import com.codahale.metrics.graphite.Graphite;
import com.codahale.metrics.graphite.GraphiteReporter;
import duet.config.GraphiteConfig;
import duet.sites.Ports;
import duet.state.Status;
import java.util.Map;
import java.util.function.Supplier;

/** Sends the current status to Graphite, on a connection of its own each time. No stage ever waits for it. */
public final class GraphiteFeed implements Runnable {
    private final GraphiteConfig config;
    private final Supplier<Map<String, Status>> status;

    public GraphiteFeed(GraphiteConfig config, Supplier<Map<String, Status>> status) {
        this.config = config;
        this.status = status;
    }

    @Override
    public void run() {
        MetricRegistry registry = new MetricRegistry();
        StatusMetrics.of(status.get()).forEach(series -> registry.registerGauge(series.graphiteName(), series::value));
        // On its own the reporter would neither time out nor say that it failed.
        Ports.probe("Graphite", config.host(), config.port());
        Graphite carbon = new Graphite(config.host(), config.port());
        try (GraphiteReporter reporter = GraphiteReporter.forRegistry(registry)
                .prefixedWith(config.prefix())
                .build(carbon)) {
            reporter.report();
        }
    }
}
