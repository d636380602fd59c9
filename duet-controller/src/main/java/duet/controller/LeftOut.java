package duet.controller;

import duet.config.Config;
import duet.sites.DatabaseCensus;
import duet.sites.Site;
import duet.state.Notices;
import duet.state.Readings;
import duet.state.StateDatabase;
import duet.state.Topic;
import java.util.List;
import java.util.Map;

/** Notes the primary's databases that nothing protects. That is an alert if the configuration asks for all. */
record LeftOut(Config config, Site primary, StateDatabase state) implements Runnable {
    @Override
    public void run() {
        List<String> names = new DatabaseCensus(config).unprotected(primary.name());
        new Readings(state).recordUnprotectedDatabases(names);
        new Notices(state)
                .replaceAll(
                        Topic.NEW_DATABASES,
                        names.isEmpty() || !config.cluster().all()
                                ? Map.of()
                                : Map.of(Topic.NEW_DATABASES.subject(), DatabaseCensus.describe(config, names)));
    }
}
