package duet.operations.restore;

import com.google.common.collect.Lists;
import duet.archive.host.ArchiveLocations;
import duet.backup.DumpOrder;
import duet.backup.DumpResult;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.sites.Filing;
import duet.sites.Site;
import duet.transport.Job;
import java.util.List;
import java.util.UUID;

/** Files a site's tables in every archive before they are overwritten. It needs no controller and no state database. */
public final class Rescue {
    private Rescue() {}

    /** Each table becomes a version of the epoch that the site leads or last led, with these requests. */
    public static List<Manifest> file(
            ArchiveLocations archives, Site site, List<TableName> tables, List<UUID> requests) {
        try (Job job = Filing.newJob(site)) {
            DumpResult result = site.backup()
                    .dump(job, Lists.transform(tables, table -> DumpOrder.of(table, requests, List.of())), null);
            if (!(result instanceof DumpResult.Sealed sealed)) {
                throw Problem.FAILED.error(
                        "one of " + Units.some(tables) + " has become a partition on site " + site.name());
            }
            Filing.file(job, site, archives.names(), sealed.manifests());
            return sealed.manifests();
        }
    }
}
