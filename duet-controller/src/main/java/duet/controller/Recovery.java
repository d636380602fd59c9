package duet.controller;

import com.google.common.collect.Lists;
import duet.model.Folder;
import duet.sites.Roles;
import duet.state.Versions;
import duet.transport.Agents;
import duet.transport.Job;
import duet.transport.Spooled;

/** Picks up the versions that an earlier controller sealed and the state does not know, so that they are not dumped again. */
final class Recovery {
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
            // Newest first: a request that was dumped twice goes with its later version.
            for (Folder folder :
                    Lists.reverse(versions.unknown(Spooled.sealed(job, agents, coordinator, roles.epoch())))) {
                Spooled.manifest(job, agents, coordinator, folder).ifPresent(versions::adopt);
            }
        }
    }
}
