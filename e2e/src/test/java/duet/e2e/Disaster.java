package duet.e2e;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import duet.sandbox.Endpoint;
import duet.sandbox.ServerProcess;
import java.util.List;

/** What the tests of promotions do to an installation, and ask of it. */
final class Disaster {
    private Disaster() {}

    /** The site's database nodes and its sshd. */
    static List<ServerProcess> serversOf(Installation duet, String site) {
        return duet.sandbox.servers().stream()
                .filter(server -> server.name().matches(site + "(-seg\\d+)?|sshd-" + site))
                .toList();
    }

    static void signal(String name, Process process) {
        Cli.run(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()))
                .ok();
    }

    /** As a user would: with the database's own defaults. */
    static void run(Endpoint site, String sql) {
        try (Db db = new Db(site)) {
            db.run(sql);
        }
    }

    static String ask(Endpoint site, String sql) {
        try (Db db = new Db(site)) {
            return db.one(sql);
        }
    }

    static void assertReadOnly(Endpoint site) {
        assertThatThrownBy(() -> run(site, "create table public.accident (id int)"))
                .hasMessageContaining("read-only");
    }

    /** Changes whenever a heap table's rows are loaded anew. */
    static String rowVersions(Endpoint site, String table) {
        return ask(site, "select distinct xmin::text from " + table + " order by 1");
    }

    static List<String> texts(JsonNode array) {
        return Streams.stream(array).map(JsonNode::asText).toList();
    }

    static JsonNode json(Installation duet, String line) {
        Cli.Result result = duet.duet((line + " --json").split(" "));
        result.ok();
        return result.json();
    }
}
