package duet.controller;

import static java.util.Comparator.comparing;

import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Problem;
import duet.sites.Roles;
import duet.state.Versions;
import duet.transport.Agents;
import duet.transport.Job;
import duet.transport.host.SpoolCalls;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Picks up the versions that an earlier controller sealed and the state does not know, so that they are not dumped again. */
final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
    private final Roles roles;
    private final Versions versions;

    Recovery(Roles roles, Versions versions) {
        this.roles = roles;
        this.versions = versions;
    }

    void adoptSealedVersions() {
        Agents agents = roles.primary().agents();
        String coordinator = roles.primary().topology().coordinator();
        try (Job job = roles.primary().newJob()) {
            List<Folder> sealed = job.call(agents, coordinator, new SpoolCalls.ListSpool())
                    .contents()
                    .manifests();
            // Newest first: a request that was dumped twice goes with its later version.
            for (Folder folder : versions.unknown(sealed).stream()
                    .distinct()
                    .sorted(comparing(Folder::version).reversed())
                    .toList()) {
                try {
                    if (folder.version().epoch() == roles.epoch()) {
                        versions.adopt(job.callAside(agents, coordinator, new SpoolCalls.ReadManifest(folder)));
                    }
                } catch (DuetException e) {
                    if (e.problem() == Problem.UNAVAILABLE) {
                        throw e;
                    }
                    LOG.warn("version {} will be dumped again: {}", folder.version(), e.getMessage());
                }
            }
        }
    }
}
