package duet.sites;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import duet.config.Config;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The connections of several databases that one command works on at once. They share the agents, and so are closed together. */
public final class SitesOfAll implements AutoCloseable {
    private final Map<String, Sites> byDatabase;

    public SitesOfAll(List<Config> databases, String applicationName) {
        Fleets fleets = new Fleets(databases.get(0));
        byDatabase = databases.stream()
                .collect(toMap(Config::database, config -> new Sites(config, applicationName, fleets)));
    }

    public Sites of(Config database) {
        return requireNonNull(byDatabase.get(database.database()));
    }

    public void each(Consumer<Sites> work) {
        byDatabase.values().forEach(work);
    }

    @Override
    public void close() {
        byDatabase.values().forEach(Sites::close);
    }
}
