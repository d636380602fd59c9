package duet.operations.failover;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.Threads;
import duet.sites.Site;
import duet.transport.Job;
import duet.transport.host.SpoolCalls;
import duet.warehouse.site.SiteRecord;
import duet.warehouse.site.SiteSchema;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.LoggerFactory;

/** The versions that lie whole in a standby's spool, and that it has not loaded. */
final class ArrivedVersions {
    private static final int AT_ONCE = 50;

    private final Site standby;

    ArrivedVersions(Site standby) {
        this.standby = standby;
    }

    List<Manifest> list(Duration limit) {
        SiteRecord record = standby.record();
        if (record.role() != SiteRecord.Role.STANDBY) {
            return List.of();
        }
        String coordinator = standby.topology().coordinator();
        List<Manifest> sealed = new ArrayList<>();
        try (Job job = new Job(JobId.random(), limit)) {
            for (Folder folder : job.call(standby.agents(), coordinator, new SpoolCalls.ListSpool())
                    .contents()
                    .manifests()) {
                try {
                    if (folder.version().epoch() == record.epoch()) {
                        sealed.add(job.callAside(standby.agents(), coordinator, new SpoolCalls.ReadManifest(folder)));
                    }
                } catch (DuetException e) {
                    // A controller that still runs may have loaded and swept it. If not, the table is reported as
                    // stale.
                    LoggerFactory.getLogger(ArrivedVersions.class).debug("cannot read version {}", folder.version(), e);
                }
            }
        }
        sealed.sort(comparing(Manifest::version));
        return standby.restore().wanted(sealed).versions();
    }

    /** Loads for this long at most. Returns why some were not loaded. */
    List<String> apply(Duration limit) {
        Instant deadline = Instant.now().plus(limit);
        List<String> failures = new ArrayList<>();
        try {
            standby.sessions().run(SiteSchema::upgrade);
            Lists.partition(list(limit), AT_ONCE).forEach(versions -> apply(versions, deadline, failures));
        } catch (DuetException e) {
            failures.add(e.getMessage());
        }
        return failures.stream().distinct().toList();
    }

    /** One version that cannot be loaded must not keep the others out. Readers in the way are ended. */
    private void apply(List<Manifest> versions, Instant deadline, List<String> failures) {
        String failure = "the time for loading was over";
        for (int tries = 0; tries < 2 && Instant.now().isBefore(deadline); ) {
            try (Job job = new Job(JobId.random(), Duration.between(Instant.now(), deadline))) {
                standby.restore()
                        .apply(
                                job,
                                versions,
                                versions.stream()
                                        .flatMap(version -> version.names().stream())
                                        .collect(toSet()));
                return;
            } catch (DuetException e) {
                if (versions.size() > 1) {
                    Lists.partition(versions, (versions.size() + 1) / 2)
                            .forEach(half -> apply(half, deadline, failures));
                    return;
                }
                failure = e.getMessage();
                tries += e.problem() == Problem.BUSY ? 0 : 1;
                Threads.sleep(Duration.ofMillis(100));
            }
        }
        failures.add(failure);
    }
}
