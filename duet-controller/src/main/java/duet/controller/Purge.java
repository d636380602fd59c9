package duet.controller;

import static java.util.Objects.requireNonNullElse;

import duet.archive.Moment;
import duet.archive.host.Archive;
import duet.archive.host.ArchiveLocation;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Units;
import duet.sites.Site;
import duet.warehouse.site.Quarantine;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Removes the dropped tables that a site has kept long enough, once an archive is seen to hold their last version. */
record Purge(Config config, Site site) implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(Purge.class);

    /** Throws while one has to stay, which keeps it in the status. */
    @Override
    public void run() {
        List<String> stay = new ArrayList<>();
        for (Quarantine.Kept kept : due()) {
            try {
                if (isArchived(kept)) {
                    site.sessions().run(session -> Quarantine.remove(session, kept));
                    LOG.info("{}: removed {}, which the primary had dropped", site.name(), kept.table());
                } else {
                    stay.add(kept.table() + " in schema " + kept.schema() + " (no archive has its last version)");
                }
            } catch (DuetException | IOException e) {
                stay.add(kept.table() + " in schema " + kept.schema() + " (" + e.getMessage() + ")");
            }
        }
        if (!stay.isEmpty()) {
            throw Problem.FAILED.error("still keeps " + Units.some(stay) + ". To remove one, drop its schema");
        }
    }

    private List<Quarantine.Kept> due() {
        return config.drops()
                .keepFor()
                .map(age -> site.sessions().call(session -> Quarantine.olderThan(session, age)))
                .orElse(List.of());
    }

    private boolean isArchived(Quarantine.Kept kept) throws IOException {
        for (ArchiveLocation location : config.archives().byName().values()) {
            try (Archive archive = new Archive(location)) {
                Optional<Moment> moment =
                        Moment.ofFirst(archive, kept.table(), requireNonNullElse(kept.snapshotAt(), Instant.MIN));
                if (moment.isPresent()) {
                    moment.get().requireChunks(List.of(moment.get().table(kept.table())));
                    return true;
                }
            }
        }
        return false;
    }
}
