package duet.controller;

import duet.model.DuetException;
import duet.model.Problem;
import duet.sites.Roles;
import duet.sites.Site;
import duet.sites.roles.Fence;
import duet.sites.roles.Following;
import duet.sites.roles.Handover;
import duet.state.Leadership;
import duet.warehouse.site.Publications;
import duet.warehouse.site.Seat;
import duet.warehouse.site.SiteRecord;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends the term when a site's role has changed or another controller leads it, and completes what a promotion could not: it fences a former primary,
 * and has a standby follow. At first contact it ends earlier controllers' sessions, and upgrades the duet schema.
 */
final class SiteWatch implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(SiteWatch.class);

    private final Site site;
    private final Roles roles;
    private final Seats seats;
    private final String applicationName;
    private final CompletableFuture<String> over;
    private boolean cleared;
    private boolean upToDate;

    SiteWatch(Site site, Roles roles, Seats seats, String applicationName, CompletableFuture<String> over) {
        this.seats = seats;
        this.site = site;
        this.roles = roles;
        this.applicationName = applicationName;
        this.over = over;
    }

    @Override
    public void run() {
        if (roles.former().contains(site)) {
            watchFormerPrimary();
            return;
        }
        SiteRecord record = site.record();
        boolean primary = site.equals(roles.primary());
        if (record.epoch() > roles.epoch()
                || (primary
                        ? record.role() != SiteRecord.Role.PRIMARY
                        : !record.canFollow(roles.primary().name()))) {
            endTerm(record);
            return;
        }
        // Only the primary's seat gives the right to take another.
        Optional<String> rival = seats.ask(cleared ? site : roles.primary());
        if (rival.isPresent()) {
            over.complete(rival.get());
            return;
        }
        if (record.epoch() < roles.epoch()) {
            Following.start(roles, site);
        } else if (primary && record.successor() != null) {
            Handover.undoIfAbandoned(site);
        }
        if (!cleared) {
            seats.take(site);
            site.sessions().run(session -> Seat.endOtherSessions(session, Leadership.APPLICATION, applicationName));
            roles.primary().sessions().run(session -> SiteRecord.forgetUpstream(session, site.name()));
            cleared = true;
        }
        if (!upToDate) {
            site.upgrade(site.membership().identity());
            if (primary) {
                site.sessions().call(Publications::takeUp).forEach(failure -> LOG.warn("{}", failure));
            }
            upToDate = true;
        }
    }

    /** Throws for as long as the site has not rejoined, which keeps it in the status. */
    private void watchFormerPrimary() {
        boolean fenced = Fence.isRecorded(roles, site);
        try {
            SiteRecord record = site.record();
            if (record.epoch() > roles.epoch()
                    || record.canFollow(roles.primary().name())) {
                endTerm(record);
                return;
            }
            if (record.role() != SiteRecord.Role.FENCED || !(fenced || cleared)) {
                fenced = false;
                Fence.raise(roles, site);
            }
            cleared = true;
        } catch (DuetException e) {
            if (!fenced) {
                throw Problem.UNAVAILABLE.error(Fence.notice(site.name(), false) + " (" + e.getMessage() + ")", e);
            }
        }
        throw Problem.UNAVAILABLE.error(Fence.notice(site.name(), true));
    }

    private void endTerm(SiteRecord record) {
        over.complete(record.describe());
    }
}
