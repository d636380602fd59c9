package duet.sandbox;

import static java.util.stream.Collectors.joining;

import duet.model.Json;
import duet.model.Shell;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Writes what clients need to use a sandbox: Duet's configuration and the shell file that points to it. */
final class ClientFiles {
    /** Hosts run their agents with the Java that runs this code. */
    static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

    private static final Pattern PLAIN_YAML = Pattern.compile("[\\w/.-]+");

    private ClientFiles() {}

    static void write(Layout layout) {
        Folders.append(layout.configFile(), """
                state_database: %s
                ssh: {key_file: %s, known_hosts: %s}
                sites:
                %sfirst_primary: main
                archives:
                  archive: {directory: %s}
                """.formatted(
                        database(layout.state()),
                        yaml(layout.clientKey()),
                        yaml(layout.knownHosts()),
                        layout.sites().stream().map(ClientFiles::site).collect(joining()),
                        yaml(layout.archive())));
        Folders.append(
                layout.dir().resolve("env"),
                export("DUET_CONFIG", layout.configFile())
                        + export("MAIN_URL", new Endpoint(layout.main().cluster()).url())
                        + export("RESERVE_URL", new Endpoint(layout.reserve().cluster()).url())
                        + export("PGPASSFILE", layout.state().superuser().pgpass()));
    }

    private static String site(Layout.Site site) {
        Endpoint endpoint = new Endpoint(site.cluster());
        return """
                %s:
                  database: %s
                  ssh_user: %s
                  ssh_port: %d
                  jump_hosts: [{host: %s, port: %d, user: %s}]
                  java: %s
                  bin: %s
                  spool: {path: %s, min_free: 256MB}
                """.formatted(
                        site.name(),
                        database(site.cluster()),
                        yaml(Account.NAME),
                        site.sshd().port(),
                        Loopback.ADDRESS,
                        site.jump().port(),
                        yaml(Account.NAME),
                        yaml(JAVA),
                        yaml(endpoint.bin()),
                        yaml(endpoint.spool()))
                .indent(2);
    }

    private static String database(ClusterPlan cluster) {
        Endpoint at = new Endpoint(cluster);
        return "{host: %s, port: %d, name: %s, user: %s, password_file: %s}"
                .formatted(at.host(), at.port(), at.database(), at.user(), yaml(at.passwordFile()));
    }

    private static String export(String variable, Object value) {
        return "export " + variable + "=" + Shell.quote(value.toString()) + "\n";
    }

    /** A JSON string is a YAML string too. */
    private static String yaml(Object value) {
        String text = value.toString();
        return PLAIN_YAML.matcher(text).matches() ? text : Json.write(text);
    }
}
