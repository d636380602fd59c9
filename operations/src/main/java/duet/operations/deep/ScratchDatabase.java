package duet.operations.deep;

import com.google.common.util.concurrent.Uninterruptibles;
import duet.config.Config;
import duet.controller.Controller;
import duet.model.JobId;
import duet.model.Threads;
import duet.operations.install.Installer;
import duet.operations.install.MissingDatabases;
import duet.sites.Roles;
import duet.sites.Site;
import duet.sites.Sites;
import duet.state.Migrations;
import duet.warehouse.ClusterDatabases;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A further database that exists on all sites for the time of a check, with a controller of its own. */
final class ScratchDatabase implements AutoCloseable {
    private static final String APPLICATION = "duet check";
    private final Config config;
    private final Sites home;
    private final Controller controller;
    private @Nullable Thread running;

    ScratchDatabase(Config config, Sites home) {
        this.config = config.ofScratch(ClusterDatabases.SCRATCH + JobId.random().value());
        this.home = home;
        controller = new Controller(this.config);
    }

    Config config() {
        return config;
    }

    void start() {
        Site primary = home.roles().primary();
        primary.sessions().call(ClusterDatabases::abandonedScratch).forEach(this::drop);
        primary.sessions()
                .run(session ->
                        ClusterDatabases.create(session, ClusterDatabases.createSql(config.database(), session)));
        try (Sites sites = new Sites(config, APPLICATION)) {
            new MissingDatabases(config, sites).create(line -> {});
            new Installer(config, sites, Installer.Others.REFUSE).install(line -> {});
        }
        running = Threads.start("controller", controller::run);
    }

    @Override
    public void close() {
        controller.stop();
        if (running != null) {
            Uninterruptibles.joinUninterruptibly(running, Duration.ofSeconds(30));
        }
        drop(config.database());
    }

    /** The primary's goes last, since the next check looks there for what is left. */
    private void drop(String name) {
        Roles roles = home.roles();
        Migrations.drop(config.home().ofScratch(name).stateDatabase());
        roles.standbys().forEach(site -> site.sessions().run(session -> ClusterDatabases.drop(session, name)));
        roles.primary().sessions().run(session -> ClusterDatabases.drop(session, name));
    }
}
