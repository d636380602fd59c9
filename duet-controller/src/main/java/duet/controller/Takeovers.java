package duet.controller;

import duet.sites.Roles;
import duet.sites.Site;
import duet.state.Notices;
import duet.state.SiteRoles;
import duet.state.StateDatabase;
import duet.state.Timelines;
import duet.state.Topic;
import duet.warehouse.Lineage;
import duet.warehouse.site.Ledger;
import java.util.concurrent.CompletableFuture;

/** Notices that a replica or a standby coordinator has taken over in a site. It may lack the last commits, so the sites are reconciled. */
record Takeovers(Site site, StateDatabase state, Seats seats, CompletableFuture<String> over) implements Runnable {
    @Override
    public void run() {
        if (site.sessions().hasMoved()) {
            endTerm();
            return;
        }
        Timelines timelines = new Timelines(state);
        Lineage lineage = site.sessions().call(Lineage::of);
        if (!timelines.isKnown(site.name())) {
            timelines.record(site.name(), lineage);
        } else if (!timelines.isAsKnown(site.name(), lineage)) {
            if (timelines.known().objection(site.name(), lineage).isEmpty()) {
                new Notices(state)
                        .post(
                                Topic.TAKEOVER.subject(),
                                "site " + site.name()
                                        + " may have lost its last commits. The sites are being compared");
                timelines.record(site.name(), lineage);
            }
            endTerm();
        }
    }

    /** A primary that has lost commits would hand out numbers again, and the standbys would take its versions for old ones. */
    static void continueVersionNumbers(Roles roles, StateDatabase state) {
        long highest = new SiteRoles(state).highestSequence(roles.epoch());
        if (highest > 0) {
            roles.primary().sessions().run(session -> Ledger.continueAfter(session, highest));
        }
    }

    private void endTerm() {
        seats.giveUp();
        over.complete("another server has taken over in site " + site.name());
    }
}
