package duet.operations.restore;

import com.google.common.collect.Lists;
import duet.archive.Archiver;
import duet.archive.host.ArchiveLocations;
import duet.backup.DumpOrder;
import duet.backup.DumpResult;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Topology;
import duet.model.Units;
import duet.sites.Site;
import duet.transport.Job;
import duet.transport.host.SpoolCalls;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Files a site's tables in every archive before they are overwritten. It needs no controller and no state database. */
public final class Rescue {
    private Rescue() {}

    /** Each table becomes a version of the epoch that the site leads or last led, with these requests. */
    public static List<Manifest> file(
            ArchiveLocations archives, Site site, List<TableName> tables, List<UUID> requests) {
        Duration limit = site.timeouts().job();
        try (Job job = new Job(JobId.keptUntil(Instant.now().plus(limit)), limit)) {
            DumpResult result = site.backup()
                    .dump(
                            job,
                            Lists.transform(
                                    tables,
                                    table -> new DumpOrder(
                                            List.of(table),
                                            List.of(),
                                            requests,
                                            List.of(),
                                            List.of(),
                                            Map.of(),
                                            false)),
                            null);
            if (!(result instanceof DumpResult.Sealed sealed)) {
                throw Problem.FAILED.error(
                        "one of " + Units.some(tables) + " has become a partition on site " + site.name());
            }
            Topology topology = site.topology();
            for (String archive : archives.names()) {
                Archiver.file(job, archive, sealed.manifests(), site.agents(), topology.coordinator());
            }
            List<Folder> folders = Lists.transform(sealed.manifests(), Manifest::folder);
            topology.hosts()
                    .forEach(host -> job.call(
                            site.agents(),
                            host,
                            new SpoolCalls.Sweep(new SpoolCalls.Contents(folders, folders, List.of()))));
            return sealed.manifests();
        }
    }
}
