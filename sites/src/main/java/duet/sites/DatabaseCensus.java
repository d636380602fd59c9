package duet.sites;

import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Sets;
import duet.config.Config;
import duet.config.Databases;
import duet.model.DuetException;
import duet.model.Opinions;
import duet.model.Problem;
import duet.model.Units;
import duet.warehouse.ClusterDatabases;
import duet.warehouse.Database;
import duet.warehouse.Session;
import duet.warehouse.SqlErrors;
import duet.warehouse.site.FurtherDatabases;
import duet.warehouse.site.SiteOwner;
import duet.warehouse.site.SiteSchema;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** The databases of the sites' clusters, and whose each is. */
public final class DatabaseCensus {
    private static final String APPLICATION = "duet databases";
    private final Config config;

    public DatabaseCensus(Config config) {
        this.config = config.home();
    }

    /** The configurations of the protected databases, the home's first. With {@code all}, any one site can name them. */
    public List<Config> databases() {
        if (!config.cluster().all()) {
            return with(config.cluster().further());
        }
        return with(Opinions.of(
                        config.sites().keySet(),
                        site -> ask(site, FurtherDatabases::read),
                        Duration.ofSeconds(2),
                        failures -> Problem.UNAVAILABLE.error(
                                "no site can tell its databases. To go on with one, give --database. "
                                        + failures.get(0).getMessage()))
                .stream()
                .flatMap(List::stream)
                .collect(toCollection(TreeSet::new)));
    }

    /** Likewise, but with {@code all} also those of the primary that Duet is yet to be installed in, and without the {@link #retired} ones. */
    public List<Config> wanted(String primary) {
        if (!config.cluster().all()) {
            return databases();
        }
        Set<String> names = new TreeSet<>(further());
        names.addAll(unprotected(primary));
        names.removeAll(retired());
        return with(names);
    }

    /** Those that Duet was installed in, and that no site has any more. Every site must answer. */
    public Set<String> retired() {
        Set<String> gone = new TreeSet<>();
        Set<String> present = new HashSet<>();
        config.sites().keySet().forEach(site -> {
            gone.addAll(ask(site, FurtherDatabases::read));
            present.addAll(ask(site, ClusterDatabases::all));
        });
        return Sets.difference(gone, present);
    }

    /** The primary's databases that a failover would leave behind. */
    public List<String> unprotected(String primary) {
        return ask(primary, home -> {
            List<String> covered = config.cluster().all()
                    ? FurtherDatabases.read(home)
                    : config.cluster().further();
            Optional<String> id = SiteOwner.find(home).map(SiteOwner::installation);
            return ClusterDatabases.ofUsers(home).stream()
                    .filter(name -> !covered.contains(name)
                            && !config.databases().contains(name)
                            && !isState(home.database(), name))
                    .filter(name -> !isOthersBusiness(
                            home.database().named("database " + name + " of site " + primary, name), id))
                    .toList();
        });
    }

    /** Says what {@link #unprotected} has found, and what to do. */
    public static String describe(Config config, List<String> unprotected) {
        return (unprotected.size() == 1 ? "database " : "databases ") + Units.some(unprotected) + ". To protect "
                + (unprotected.size() == 1 ? "it, " : "them, ")
                + (config.home().cluster().all() ? "" : "set the key databases and ") + "run: duet init";
    }

    /** For a check. A database that the configuration leaves out is named, and one that it asks for is a failure. */
    public String judge(String primary) {
        List<String> unprotected = unprotected(primary);
        if (unprotected.isEmpty()) {
            return "none is unprotected";
        }
        if (config.cluster().all()) {
            throw Problem.FAILED.error("unprotected: " + describe(config, unprotected));
        }
        return "UNPROTECTED: " + describe(config, unprotected);
    }

    private List<Config> with(Collection<String> further) {
        if (further.size() >= Databases.MOST) {
            throw Problem.USAGE.error("an installation may have at most " + Databases.MOST
                    + " databases, and this one has " + (further.size() + 1) + ". List those to protect");
        }
        return Stream.concat(Stream.of(config), further.stream().map(config::of))
                .toList();
    }

    private List<String> further() {
        return databases().stream().skip(1).map(Config::database).toList();
    }

    private <T> T ask(String site, Function<Session, T> question) {
        try (Sites sites = new Sites(config, APPLICATION);
                Session home = connect(sites.databaseOf(site))) {
            return question.apply(home);
        }
    }

    /** A standby that still lacks the home database is asked beside it. */
    private static Session connect(Database home) {
        try {
            return home.connect(APPLICATION);
        } catch (DuetException e) {
            if (!SqlErrors.isMissingDatabase(e)) {
                throw e;
            }
            return ClusterDatabases.connectBeside(home, APPLICATION);
        }
    }

    private boolean isState(Database server, String name) {
        Database state = config.stateDatabase();
        return state.name().equals(name) && state.host().equals(server.host()) && state.port() == server.port();
    }

    /** Whether it is another installation's, or the server's own. */
    private static boolean isOthersBusiness(Database database, Optional<String> ownId) {
        try (Session session = database.connect(APPLICATION)) {
            if (!SiteSchema.isPresent(session)) {
                return ClusterDatabases.isUnusedDefault(session);
            }
            // A copy of a protected database has its schema duet too.
            return SiteOwner.find(session)
                    .map(owner -> owner.database().equals(database.name())
                            && !ownId.equals(Optional.of(owner.installation())))
                    .orElse(true);
        } catch (DuetException e) {
            return SqlErrors.isMissingDatabase(e);
        }
    }
}
