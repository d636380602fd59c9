package duet.config;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.net.HostAndPort;
import duet.archive.host.ArchiveLocations;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Shipping;
import duet.model.Stage;
import duet.model.TableName;
import duet.transport.ssh.LocalCredentials;
import duet.warehouse.Database;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;

/**
 * The whole configuration. duet.example.yaml explains each key.
 *
 * @param tables the tables that are to be protected
 */
public record Config(
        Database stateDatabase,
        LocalCredentials ssh,
        Map<String, SiteConfig> sites,
        String firstPrimary,
        ArchiveLocations archives,
        Map<Stage, Integer> threads,
        Retries retries,
        Timeouts timeouts,
        Schedule schedule,
        Drops drops,
        TablePatterns tables,
        long smallTableBytes,
        FailoverConfig failover,
        Policies policies,
        Optional<GraphiteConfig> graphite,
        Optional<HostAndPort> prometheus,
        AlertsConfig alerts) {
    private static final int MOST_BYTES = 256 << 10;

    public static Config load(Path file) {
        return load(file, missing -> {
            throw missing;
        });
    }

    /** Tells {@code onMissing} of each file or variable that the configuration names and that is not there. */
    public static Config load(Path file, Consumer<DuetException> onMissing) {
        try (InputStream in = Files.newInputStream(file)) {
            return Section.read(
                    file,
                    onMissing,
                    new Yaml(new LoaderOptions()).compose(SavedText.open(in, MOST_BYTES, file + ": a configuration")),
                    root -> read(root));
        } catch (NoSuchFileException e) {
            throw Problem.USAGE.error(file + ": there is no such configuration file", e);
        } catch (MarkedYAMLException e) {
            throw Problem.USAGE.error(
                    file + ", line " + (e.getProblemMark().getLine() + 1) + ": expected valid YAML: " + e.getProblem(),
                    e);
        } catch (IOException | YAMLException e) {
            throw Problem.USAGE.error(file + ": cannot read it as YAML in UTF-8: " + e.getMessage(), e);
        }
    }

    public int threadsOf(Stage stage, String pool) {
        return policies.pools().getOrDefault(pool, requireNonNull(threads.get(stage)));
    }

    /** Set if a table must go as COPY text. One dump serves all destinations. */
    public Optional<String> whyRows(TableName table) {
        return policies.setting(table, Policies.Policy::format)
                .filter(Shipping.ROWS::equals)
                .map(format -> "its policy says so")
                .or(() -> archives.names().stream()
                        .filter(name -> archives.get(name).format() == Shipping.ROWS)
                        .findFirst()
                        .map(name -> "archive " + name + " takes only rows"));
    }

    /** In all pools together. */
    public int threadsOf(Stage stage) {
        return pools().stream().mapToInt(pool -> threadsOf(stage, pool)).sum();
    }

    /** The names of the sites' databases. */
    public List<String> databases() {
        return sites.values().stream()
                .map(site -> site.database().name())
                .distinct()
                .sorted()
                .toList();
    }

    public List<String> pools() {
        return Stream.concat(Stream.of(Policies.COMMON_POOL), policies.pools().keySet().stream())
                .toList();
    }

    private static Config read(Section root) {
        Database state = root.section("state_database", section -> readDatabase("the state database", section));
        Map<String, SiteConfig> sites = root.section(
                "sites",
                all -> Maps.toMap(
                        all.names(Value.NAME), name -> all.section(name, site -> SiteConfig.read(name, site))));
        if (sites.isEmpty()) {
            throw root.error("sites", "expected a site for each warehouse");
        }
        ArchiveLocations archives = root.section("archives", all -> ArchivesConfig.read(all, sites.keySet()));
        if (sites.size() + archives.byName().size() < 2) {
            throw root.error("sites", "expected a second site, or an archive, to copy to");
        }
        return new Config(
                state,
                root.section("ssh", Config::readSsh),
                sites,
                root.require("first_primary", Value.oneOf(sites.keySet())),
                archives,
                root.section(
                        "threads",
                        section -> Maps.toMap(
                                List.of(Stage.values()), stage -> section.get(stage.label(), Value.number(1, 256), 4))),
                root.section("retries", Retries::read),
                root.section("timeouts", Timeouts::read),
                root.section("schedule", Schedule::read),
                root.section("drops", Drops::read),
                root.section("tables", TablePatterns::read),
                root.get("small_table", Value.SIZE, 8L << 20),
                root.section("failover", FailoverConfig::read),
                Policies.read(root),
                root.optionalSection("graphite", GraphiteConfig::read),
                root.optionalSection(
                        "prometheus",
                        section -> HostAndPort.fromParts(
                                section.get("address", Value.HOST, "127.0.0.1"), section.require("port", Value.PORT))),
                root.section("alerts", AlertsConfig::read));
    }

    private static LocalCredentials readSsh(Section ssh) {
        return new LocalCredentials(
                ssh.file("known_hosts").orElse(Path.of(System.getProperty("user.home"), ".ssh", "known_hosts")),
                ssh.file("key_file").orElse(null),
                ssh.secret("passphrase").orElse(null));
    }

    static Database readDatabase(String label, Section section) {
        Map<String, String> parameters = new TreeMap<>();
        section.optional(
                        "sslmode",
                        Value.oneOf(List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full")))
                .ifPresent(mode -> parameters.put("sslmode", mode));
        for (String key : List.of("sslrootcert", "sslcert", "sslkey")) {
            section.file(key).ifPresent(file -> parameters.put(key, file.toString()));
        }
        return new Database(
                label,
                section.require("host", Value.HOST),
                section.get("port", Value.PORT, 5432),
                section.require("name", Value.TEXT),
                section.require("user", Value.TEXT),
                section.secret("password").orElse(null),
                parameters);
    }
}
