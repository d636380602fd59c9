package duet.operations.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.collect.SetMultimap;
import duet.model.Json;
import duet.model.Problem;
import duet.model.Units;
import duet.warehouse.Database;
import duet.warehouse.ServerFacts;
import duet.warehouse.Session;
import duet.warehouse.Topologies;
import java.net.URLDecoder;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes a configuration from what two warehouses say of themselves. It changes nothing in them. */
public final class FirstConfig {
    private static final Pattern ADDRESS = Pattern.compile(
            "postgres(?:ql)?://(?<user>[^:@/]+)(?<password>:[^@]*)?@(?<host>[\\w.-]+|\\[[\\w:]+])(?::(?<port>\\d{1,5}))?/(?<name>[^?]+)(?:\\?sslmode=(?<ssl>[\\w-]+))?");

    private FirstConfig() {}

    public static String of(String primary, String standby, String state) {
        Database stateDatabase = parse("--state", state);
        Database main = parse("--primary", primary);
        Database reserve = parse("--standby", standby);
        return """
                # Duet's configuration. duet.example.yaml explains these keys and has the others.
                # Add password_file: FILE to each database, unless the user that runs Duet has its password in ~/.pgpass.

                state_database: %s

                # Without this, the ssh-agent and ~/.ssh/known_hosts are used.
                #ssh: {key_file: /etc/duet/id_ed25519, known_hosts: /etc/duet/known_hosts}

                sites:
                %s%s
                first_primary: main

                #archives: {vault: {directory: /mnt/duet-archive}}
                """.formatted(yaml(stateDatabase), site("main", main), site("reserve", reserve));
    }

    private static Database parse(String option, String uri) {
        Matcher parts = ADDRESS.matcher(uri);
        if (!parts.matches()) {
            throw Problem.USAGE.error(
                    option + ": expected postgresql://user@host:port/database, with no parameter but sslmode");
        }
        if (parts.group("password") != null) {
            throw Problem.USAGE.error(
                    option + ": other users can see a password on the command line. Put it in ~/.pgpass.");
        }
        return new Database(
                "the database of " + option,
                CharMatcher.anyOf("[]").trimFrom(parts.group("host")),
                Integer.parseInt(requireNonNullElse(parts.group("port"), "5432")),
                decode(parts.group("name")),
                decode(parts.group("user")),
                null,
                parts.group("ssl") == null ? Map.of() : Map.of("sslmode", parts.group("ssl")));
    }

    private static String decode(String word) {
        return URLDecoder.decode(word.replace("+", "%2B"), UTF_8);
    }

    private static String site(String name, Database database) {
        try (Session session = database.connect("duet init")) {
            ServerFacts.Installation facts = ServerFacts.installation(session);
            SetMultimap<Integer, String> hosts = Topologies.possibleHosts(session);
            return """
                    %s:
                      # %s. These hosts need Java 17 and Duet's key, and known_hosts needs theirs:
                      #   %s
                      database: %s
                      ssh_user: %s
                      #ssh_port: 22
                      #jump_hosts: [{host: jump.example.com}]
                      bin: %s
                      # The same path on every host. Move it to a disk that has room for a backlog.
                      spool: {path: %s}
                    """.formatted(
                            name,
                            hosts.keySet().size() > 1
                                    ? Units.count(hosts.keySet().size() - 1L, "segment")
                                    : "PostgreSQL",
                            String.join(" ", new TreeSet<>(hosts.values())),
                            yaml(database),
                            Json.write(facts.user()),
                            Json.write(facts.bin()),
                            Json.write(facts.home() + "/duet-spool-" + name))
                    .indent(2);
        }
    }

    /** A JSON string is a YAML string too. */
    private static String yaml(Database database) {
        return "{host: " + Json.write(database.host()) + ", port: " + database.port() + ", name: "
                + Json.write(database.name())
                + ", user: " + Json.write(database.user())
                + Optional.ofNullable(database.parameters().get("sslmode"))
                        .map(mode -> ", sslmode: " + mode)
                        .orElse("") + "}";
    }
}
