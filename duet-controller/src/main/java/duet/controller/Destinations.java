package duet.controller;

import com.google.common.collect.Lists;
import duet.archive.host.Filer;
import duet.model.DuetException;
import duet.model.Request;
import duet.model.TableName;
import duet.schedule.Lane;
import duet.sites.Roles;
import duet.sites.Site;
import duet.state.Backlog;
import duet.transport.Job;
import duet.transport.Transfer;
import duet.warehouse.site.RequestQueue;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The standbys and archives of a term. */
final class Destinations {
    private static final Logger LOG = LoggerFactory.getLogger(Destinations.class);
    private final Roles roles;
    private final Set<String> archives;

    Destinations(Roles roles, Set<String> archives) {
        this.roles = roles;
        this.archives = archives;
    }

    List<String> names() {
        return Stream.concat(roles.standbys().stream().map(Site::name), archives.stream())
                .toList();
    }

    /** A group goes whole to every standby that takes one of its tables. */
    List<String> wanting(List<TableName> tables) {
        return Stream.concat(
                        roles.standbys().stream()
                                .filter(site ->
                                        tables.stream().anyMatch(site.config().tables()::matches))
                                .map(Site::name),
                        archives.stream())
                .toList();
    }

    /** An archive that has left the configuration wants nothing. */
    List<String> wanting(Request request, List<TableName> tables) {
        return RequestQueue.archiveOf(request.run())
                .map(archive -> archives.contains(archive) ? List.of(archive) : List.<String>of())
                .orElseGet(() -> wanting(tables));
    }

    List<Lane> lanes() {
        return Lane.all(Lists.transform(roles.standbys(), Site::name), archives);
    }

    /** Lets the dumps that make up for evicted versions go ahead, for each destination that answers again. */
    void welcomeBack(Backlog backlog) {
        for (String destination : backlog.awaitedDestinations()) {
            try (Job job = roles.primary().newJob()) {
                Site primary = roles.primary();
                String from = primary.topology().coordinator();
                if (archives.contains(destination)) {
                    job.call(primary.agents(), from, new Filer.FileChunks(destination, List.of()));
                } else {
                    Site standby = roles.standby(destination);
                    Transfer.probe(
                            job,
                            primary.agents(),
                            from,
                            standby.agents(),
                            standby.topology().coordinator());
                }
                backlog.welcomeBack(destination);
                LOG.info("{} is back; dumping what it missed", destination);
            } catch (DuetException e) {
                LOG.debug("{} is still away", destination, e);
            }
        }
    }
}
