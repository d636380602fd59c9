package duet.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Maps;
import com.google.common.net.HostAndPort;
import duet.archive.host.ArchiveLocations;
import duet.model.DatabaseNames;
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
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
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
        AlertsConfig alerts,
        Databases cluster) {
    private static final int MOST_BYTES = 256 << 10;
    private static final long USUAL_SMALL_TABLE = 8L << 20;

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
            throw Problem.USAGE.error(file + ": " + SavedText.explain(e), e);
        }
    }

    /** That of a further database. It has a schema of its own in the state database, and the hooks and metrics are the home's. */
    public Config of(String further) {
        return new Config(
                stateOf(further),
                ssh,
                Maps.toMap(
                        sites.keySet(), name -> requireNonNull(sites.get(name)).of(further)),
                firstPrimary,
                archives.of(further),
                threads,
                retries,
                timeouts,
                schedule,
                drops,
                tables,
                smallTableBytes,
                failover.withoutHooks(),
                policies,
                Optional.empty(),
                Optional.empty(),
                alerts,
                new Databases(List.of(), false, this));
    }

    /** That of any protected database. */
    public Config choose(String name) {
        if (databases().contains(name)) {
            return this;
        }
        if (!cluster.all() && !cluster.further().contains(name)) {
            List<String> known = Stream.concat(Stream.of(database()), cluster.further().stream())
                    .toList();
            throw Problem.USAGE.error("database " + name + " is not protected; the configuration has "
                    + String.join(", ", known) + Spelling.suggest(name, known));
        }
        return of(name);
    }

    /** That of a database for trials. Each standby gets what is enqueued and no more, nothing is archived, and nobody is told. */
    public Config ofScratch(String name) {
        Optional<Duration> never = Optional.empty();
        return new Config(
                stateOf(name),
                ssh,
                Maps.toMap(
                        sites.keySet(),
                        site -> requireNonNull(sites.get(site)).of(name).takingAll()),
                firstPrimary,
                new ArchiveLocations(Map.of()),
                threads,
                new Retries(4, Duration.ofMillis(500), Duration.ofSeconds(5)),
                timeouts,
                new Schedule(schedule.poll(), never, never, never, schedule.coverage(), never, never, 1, never, 1),
                drops,
                TablePatterns.ALL,
                Math.min(smallTableBytes, USUAL_SMALL_TABLE),
                failover.withoutHooks(),
                new Policies(List.of(), Map.of(), policies.lagTarget(), policies.ageing()),
                Optional.empty(),
                Optional.empty(),
                new AlertsConfig(
                        Optional.empty(), Optional.empty(), alerts.settle(), alerts.spacing(), Optional.empty()),
                new Databases(List.of(), false, this));
    }

    private Database stateOf(String further) {
        return stateDatabase.with(Map.of(Database.SCHEMA, "duet_state_" + DatabaseNames.plain(further)));
    }

    /** The configuration as it was written. */
    public Config home() {
        return requireNonNullElse(cluster.home(), this);
    }

    public boolean isFurther() {
        return cluster.home() != null;
    }

    /** What its database is called, in the first primary if the sites differ. */
    public String database() {
        return requireNonNull(sites.get(firstPrimary)).database().name();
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
        Database state = root.section("state_database", Logins::ofState);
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
                root.get("small_table", Value.SIZE, USUAL_SMALL_TABLE),
                root.section("failover", FailoverConfig::read),
                Policies.read(root),
                root.optionalSection("graphite", GraphiteConfig::read),
                root.optionalSection(
                        "prometheus",
                        section -> HostAndPort.fromParts(
                                section.get("address", Value.HOST, "127.0.0.1"), section.require("port", Value.PORT))),
                root.section("alerts", AlertsConfig::read),
                Databases.read(
                        root,
                        sites.values().stream()
                                .map(site -> site.database().name())
                                .collect(toCollection(TreeSet::new))));
    }

    private static LocalCredentials readSsh(Section ssh) {
        return new LocalCredentials(
                ssh.file("known_hosts").orElse(Path.of(System.getProperty("user.home"), ".ssh", "known_hosts")),
                ssh.file("key_file").orElse(null),
                ssh.secret("passphrase").orElse(null));
    }
}
