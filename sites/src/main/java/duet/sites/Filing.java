package duet.sites;

import com.google.common.collect.Lists;
import duet.archive.Archiver;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.Manifest;
import duet.model.Topology;
import duet.transport.Job;
import duet.transport.host.SpoolCalls;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;

/** For versions that no controller knows of. */
public final class Filing {
    private Filing() {}

    /** One whose files a controller leaves in the spools. */
    public static Job newJob(Site site) {
        Duration limit = site.timeouts().job();
        return new Job(JobId.keptUntil(Instant.now().plus(limit)), limit);
    }

    /** Files them in these archives, and then takes them out of the spools. */
    public static void file(Job job, Site site, Collection<String> archives, List<Manifest> versions) {
        Topology topology = site.topology();
        archives.forEach(archive -> Archiver.file(job, archive, versions, site.agents(), topology.coordinator()));
        List<Folder> folders = Lists.transform(versions, Manifest::folder);
        topology.hosts()
                .forEach(host -> job.call(
                        site.agents(),
                        host,
                        new SpoolCalls.Sweep(new SpoolCalls.Contents(folders, folders, List.of()))));
    }
}
