package duet.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import duet.sandbox.Engine;
import duet.sandbox.Graphite;
import duet.sandbox.Loopback;
import duet.sandbox.SandboxOptions;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

/** Replicates through a real graphite-carbon, and asks a real graphite-web what Grafana would. */
class MetricsIT {
    private static final Path GRAFANA = Path.of("../grafana");

    @Test
    void everyPanelAndRuleGetsDataLagGrowsWhileAStageIsStuckAndAnOutageDelaysNothing(
            @TempDir Path dir, @TempDir Path ofPrometheus) throws IOException {
        int prometheus = Loopback.freePort();
        try (Graphite graphite = Graphite.start(dir, GRAFANA.resolve("graphite"));
                Prometheus scraper = new Prometheus(ofPrometheus, prometheus);
                Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL), true)) {
            duet.onMain("create table t as select generate_series(1, 1000) id; create table never_enqueued (id int)");
            duet.configure(config -> config.replace("watch: never", "watch: 1s, coverage: 1s")
                    + """
                    policies: [{tables: ['*.*'], watch: never}]
                    graphite: {host: 127.0.0.1, port: %d, interval: 1s}
                    prometheus: {port: %d}
                    """.formatted(graphite.carbon().port(), prometheus));
            duet.startController();
            duet.replicate("public.t");
            duet.replicate("public.t");
            duet.eventually(() -> {
                for (String stage : List.of("backup", "transport", "restore", "archive")) {
                    assertThat(latest(graphite, "objects." + stage + ".done")).isEqualTo(2);
                    assertThat(latest(graphite, "duration_seconds." + stage)).isPositive();
                    assertThat(latest(graphite, "errors." + stage + ".failed")).isZero();
                }
                assertThat(latest(graphite, "unprotected_tables")).isEqualTo(1);
                assertThat(latest(graphite, "skipped_bytes"))
                        .isEqualTo(duet.askMain("select sum(length(id::text) + 1) from t")
                                .transform(Double::valueOf));
            });
            assertPrometheusAgrees("http://127.0.0.1:" + prometheus);
            assertThat(latest(graphite, "at_risk_tables.reserve")).isEqualTo(1);
            duet.onMain("drop table never_enqueued");
            duet.eventually(
                    () -> assertThat(latest(graphite, "lag_seconds.reserve")).isZero());
            assertLagGrowsWhileALoadIsStuck(duet, graphite);

            duet.duet("archive", "point").ok();
            duet.duet("verify").ok();
            duet.duet("drill", "--sample", "1", "--reports", ofPrometheus.toString())
                    .ok();
            assertEveryQueryGetsData(duet, graphite);
            for (String query : Prometheus.queries()) {
                duet.eventually(() -> assertThat(scraper.ask(query)).as(query).isNotEmpty());
            }
            assertThat(latest(graphite, "archive_bytes.archive")).isPositive();
            assertPrometheusNamesAreDocumented("http://127.0.0.1:" + prometheus);
            // A whisper file's header has the aggregation, of which max is 4, and the longest retention.
            ByteBuffer whisper =
                    ByteBuffer.wrap(Files.readAllBytes(graphite.whisper().resolve("duet/heartbeat.wsp")));
            assertThat(List.of(whisper.getInt(), whisper.getInt())).containsExactly(4, 2 * 365 * 86_400);

            graphite.carbon().stop();
            duet.onMain("insert into t values (-1); select duet.enqueue('public.t')");
            duet.assertSettled("public");
            duet.eventually(() -> assertThat(duet.duet("status").ok()).contains("cannot reach Graphite"));

            duet.wiring.toMain.cut();
            duet.eventually(() -> assertThat(Http.get("http://127.0.0.1:" + prometheus + "/health")
                            .statusCode())
                    .isEqualTo(503));
            duet.stopControllers();
            duet.eventually(() -> assertThat(scraper.ask("ALERTS").findValuesAsText("alertname"))
                    .contains("DuetHeartbeat"));
        }
    }

    private static void assertPrometheusAgrees(String url) {
        assertThat(Http.get(url + "/health").body()).isEqualTo("ok\n");
        String page = Http.get(url + "/metrics").body();
        assertThat(page).contains("duet_objects_done_total{stage=\"restore\"} 2\n", "duet_unprotected_tables 1\n");
        Cli.run(new ProcessBuilder("sh", "-c", "printf %s \"$0\" | promtool check metrics", page))
                .ok();
    }

    private static void assertPrometheusNamesAreDocumented(String url) {
        String page = Http.get(url + "/metrics").body();
        assertThat(GRAFANA.resolve("../docs/monitoring.md"))
                .content()
                .contains(page.lines()
                        .filter(line -> !line.startsWith("#"))
                        .map(line -> "`" + line.split("[{ ]")[0] + "`")
                        .toList());
    }

    private static void assertLagGrowsWhileALoadIsStuck(Installation duet, Graphite graphite) {
        try (Wire.Pause load = duet.wiring.toReserve.pauseBefore(Wire.LOAD)) {
            duet.onMain("insert into t values (0); select duet.enqueue('public.t')");
            load.awaitReached();
            duet.eventually(
                    () -> assertThat(latest(graphite, "lag_seconds.reserve")).isGreaterThan(3));
            assertThat(latest(graphite, "busy_threads.restore")).isEqualTo(1);
            assertThat(latest(graphite, "objects.restore.running")).isEqualTo(1);
            duet.eventually(
                    () -> assertThat(latest(graphite, "lag_seconds.archive")).isZero());
        }
        duet.eventually(
                () -> assertThat(latest(graphite, "lag_seconds.reserve")).isZero());
    }

    private static void assertEveryQueryGetsData(Installation duet, Graphite graphite) throws IOException {
        ObjectMapper json = new ObjectMapper();
        List<String> panels =
                json.readTree(GRAFANA.resolve("dashboards/duet.json").toFile()).findValuesAsText("target");
        Object rulesFile = new Yaml().load(Files.readString(GRAFANA.resolve("provisioning/alerting/duet.yaml")));
        List<String> rules = json.valueToTree(rulesFile).findValuesAsText("target");
        assertThat(panels).isNotEmpty();
        assertThat(rules).isNotEmpty();
        for (String query : Iterables.concat(panels, rules)) {
            duet.eventually(() -> assertThat(latestOfEach(graphite, query.replace("$prefix", "duet")))
                    .as(query)
                    .isNotEmpty()
                    .noneMatch(value -> value.isNaN()));
        }
    }

    private static double latest(Graphite graphite, String series) {
        return Iterables.getOnlyElement(latestOfEach(graphite, "duet." + series), Double.NaN);
    }

    private static List<Double> latestOfEach(Graphite graphite, String query) {
        String answer = Http.get(graphite.webUrl() + "/render?format=json&noCache=true&from=-2min&target="
                        + URLEncoder.encode(query, UTF_8))
                .body();
        return Streams.stream(Unchecked.get(() -> new ObjectMapper().readTree(answer)))
                .map(series -> Streams.findLast(Streams.stream(series.get("datapoints"))
                                .map(point -> point.get(0))
                                .filter(JsonNode::isNumber))
                        .map(JsonNode::asDouble)
                        .orElse(Double.NaN))
                .toList();
    }
}
