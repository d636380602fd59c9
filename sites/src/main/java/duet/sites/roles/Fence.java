package duet.sites.roles;

import duet.model.Problem;
import duet.sites.Roles;
import duet.sites.Site;
import duet.warehouse.site.Outstanding;
import duet.warehouse.site.Promotion;
import duet.warehouse.site.RoleChange;
import duet.warehouse.site.SiteRecord;
import duet.warehouse.site.WriteGate;

/** Stops a former primary from taking writes and requests, and keeps its rows as they are until it rejoins. */
public final class Fence {
    private Fence() {}

    /** Fences a site and has the primary remember that. */
    public static void raise(Roles roles, Site former) {
        raise(former, roles.primary().name(), roles.epoch());
        // It has missed everything since the promotion, which may be long before the fence.
        roles.primary()
                .sessions()
                .call(session -> Promotion.timeOf(session, roles.epoch()))
                .ifPresent(time -> former.sessions().run(session -> Outstanding.backdate(session, time)));
        roles.primary().sessions().run(session -> Promotion.markFenced(session, former.name()));
    }

    public static void raise(Site former, String newPrimary, long epoch) {
        former.sessions().run(session -> {
            RoleChange change = RoleChange.begin(session, former.name());
            SiteRecord before = change.before();
            if (before.epoch() > epoch || (before.epoch() == epoch && before.role() == SiteRecord.Role.STANDBY)) {
                throw Problem.REFUSED.error(before.describe() + ", so it is not for epoch " + epoch + " to fence");
            }
            if (before.role() != SiteRecord.Role.FENCED) {
                Outstanding.reset(session);
            }
            change.commit(before.as(SiteRecord.Role.FENCED, epoch, newPrimary), true);
            WriteGate.endEarlierSessions(session);
        });
    }

    public static boolean isRecorded(Roles roles, Site former) {
        return roles.primary()
                .sessions()
                .call(session -> Promotion.find(session, roles.epoch()))
                .filter(promotion -> promotion.formerPrimary().equals(former.name()) && promotion.fenced())
                .isPresent();
    }

    /** What the status says about a former primary. */
    public static String notice(String site, boolean fenced) {
        return fenced
                ? "fenced. To make it a standby, run: duet rejoin " + site
                : "not fenced: it may still take writes. The controller fences it as soon as it answers";
    }
}
