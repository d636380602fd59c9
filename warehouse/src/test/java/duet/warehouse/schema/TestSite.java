package duet.warehouse.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import duet.sandbox.Cluster;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.warehouse.Database;
import duet.warehouse.Session;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A real server, with psql to change it and its own dump programs to describe it. */
final class TestSite implements AutoCloseable {
    private final Cluster cluster;
    private final Endpoint endpoint;

    TestSite(Engine engine) {
        cluster = Cluster.start(engine, 1);
        endpoint = cluster.endpoint();
        sql(
                "create schema duet; create table duet.saved_views (view_name text, definition text, reason text); create table duet.site as select 'standby'::text as role; create table duet.publications (place int, name text, statement text)");
    }

    Session connect() {
        return new Database(
                        "the site",
                        endpoint.host(),
                        endpoint.port(),
                        endpoint.database(),
                        endpoint.user(),
                        endpoint.password(),
                        Map.of())
                .connect("test");
    }

    /** Runs a script and then its part for this engine. */
    void play(String name) throws IOException {
        for (String file : List.of(name, name + "-" + endpoint.engine().name().toLowerCase(Locale.ROOT))) {
            sql(Resources.toString(Resources.getResource(TestSite.class, file + ".sql"), UTF_8));
        }
    }

    String sql(String script) {
        return run("psql", List.of("-XqAt", "-v", "ON_ERROR_STOP=1"), script).strip();
    }

    String dump(String program, List<String> arguments) {
        return run(program, arguments, "");
    }

    /** Sorted, because the order of grants depends on a site's history. Each site's login has its own password. */
    List<String> definitions() {
        List<String> globals = endpoint.engine() == Engine.GREENPLUM
                ? List.of("-g", "--resource-queues", "--resource-groups")
                : List.of("-g");
        // Greenplum's pg_dump leaves out the database's own settings and privileges.
        String database = sql("select unnest(setconfig) from pg_db_role_setting where setrole = 0;"
                + " select unnest(datacl) from pg_database where datname = current_database()");
        return (dump("pg_dump", List.of("-s", "-C")) + dump("pg_dumpall", globals) + database)
                .lines()
                .filter(line -> !line.matches("\\\\(un)?restrict \\w{20,}|ALTER ROLE dba WITH .*"))
                // A natural join without common columns prints one way, and reads back as the other.
                .map(line -> line.replace(" ON TRUE", " ON (true)"))
                .sorted()
                .toList();
    }

    private String run(String program, List<String> arguments, String input) {
        List<String> command =
                new ArrayList<>(List.of(endpoint.bin().resolve(program).toString(), "--dbname=" + endpoint.url()));
        command.addAll(arguments);
        try {
            Path errors = Files.createTempFile("duet-test", ".err");
            ProcessBuilder builder = new ProcessBuilder(command).redirectError(errors.toFile());
            builder.environment().putAll(endpoint.environment());
            builder.environment().putAll(DumpPrograms.ENVIRONMENT);
            Process process = builder.start();
            try (OutputStream stdin = process.getOutputStream()) {
                stdin.write(input.getBytes(UTF_8));
            }
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            int status = process.onExit().join().exitValue();
            String complaints = Files.readString(errors);
            Files.delete(errors);
            assertThat(status).as(complaints).isZero();
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        cluster.close();
    }
}
