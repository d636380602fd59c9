package duet.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import duet.sandbox.Loopback;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;

/** A real server that scrapes one controller, under the rules that Duet ships. */
final class Prometheus implements AutoCloseable {
    private static final Path FILES = Path.of("../grafana/prometheus").toAbsolutePath();
    private final String address = "127.0.0.1:" + Loopback.freePort();
    private final Process server;

    Prometheus(Path dir, int controllerPort) throws IOException {
        Path config = Files.writeString(
                dir.resolve("prometheus.yaml"), """
    global: {scrape_interval: 1s, evaluation_interval: 1s}
    rule_files: [%s]
    scrape_configs: [{job_name: duet, static_configs: [{targets: ['127.0.0.1:%d']}]}]
    """.formatted(FILES.resolve("rules.yaml"), controllerPort));
        server = new ProcessBuilder(
                        "prometheus",
                        "--config.file=" + config,
                        "--storage.tsdb.path=" + dir.resolve("data"),
                        "--web.listen-address=" + address)
                .redirectErrorStream(true)
                .redirectOutput(dir.resolve("log").toFile())
                .start();
    }

    /** Those of the dashboard, and of the rules without their thresholds. */
    static List<String> queries() throws IOException {
        ObjectMapper json = new ObjectMapper();
        Object rules = new Yaml().load(Files.readString(FILES.resolve("rules.yaml")));
        return Stream.concat(
                        json.readTree(FILES.resolve("dashboard.json").toFile()).findValuesAsText("expr").stream()
                                .map(query -> query.replaceAll("\\$__\\w+", "1m")),
                        json.valueToTree(rules).findValuesAsText("expr").stream()
                                .map(rule -> rule.replaceFirst(" [<>] [\\d.]+$", "")))
                .toList();
    }

    JsonNode ask(String query) {
        String answer = Http.get("http://" + address + "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8))
                .body();
        return Unchecked.get(() -> new ObjectMapper().readTree(answer)).at("/data/result");
    }

    @Override
    public void close() {
        server.destroyForcibly().onExit().join();
    }
}
