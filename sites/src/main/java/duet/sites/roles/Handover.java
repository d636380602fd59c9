package duet.sites.roles;

import duet.model.Problem;
import duet.sites.Site;
import duet.warehouse.Session;
import duet.warehouse.Turns;
import duet.warehouse.site.Outstanding;
import duet.warehouse.site.Publications;
import duet.warehouse.site.RoleChange;
import duet.warehouse.site.SiteRecord;
import duet.warehouse.site.WriteGate;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * A switchover's hold on the old primary. It rests on a session's lock, so the controller can tell when the switchover
 * has died, and let the writers back in.
 */
public final class Handover {

    private final Session session;
    private final String site;

    private Handover(Session session, String site) {
        this.session = session;
        this.site = site;
    }

    /** Runs work unless another switchover is under way, and says whether it did. */
    public static boolean hold(Site primary, Consumer<Handover> work) {
        return primary.sessions().call(session -> {
            if (!Turns.tryFor(session, "switchover")) {
                return false;
            }
            work.accept(new Handover(session, primary.name()));
            Turns.release(session);
            return true;
        });
    }

    public static void undoIfAbandoned(Site primary) {
        hold(primary, handover -> reopen(handover.session, primary.name(), SiteRecord.Role.PRIMARY));
    }

    /** Lets the writers back in, if a switchover has stopped them and left the site in this role. */
    public static void reopen(Session session, String site, SiteRecord.Role role) {
        RoleChange change = RoleChange.begin(session, site);
        SiteRecord before = change.before();
        if (before.successor() != null && before.role() == role) {
            change.commit(before.handingOver(SiteRecord.Role.PRIMARY, null), false);
            Publications.takeUp(session)
                    .forEach(failure -> LoggerFactory.getLogger(Handover.class).warn("{}", failure));
        } else {
            session.rollback();
        }
    }

    public void stopWriters(String successor) {
        RoleChange change = begin();
        change.commit(change.before().handingOver(SiteRecord.Role.PRIMARY, successor), true);
        WriteGate.endEarlierSessions(session);
        if (WriteGate.hasPreparedTransactions(session)) {
            throw Problem.REFUSED.error(
                    session.label() + " has prepared transactions, which could still commit. See pg_prepared_xacts");
        }
    }

    /** On the session that holds the lock, so that the controller cannot have let the writers back in. */
    public void demote(String successor) {
        RoleChange change = begin();
        if (!successor.equals(change.before().successor())) {
            throw Problem.REFUSED.error("the switchover was aborted");
        }
        Outstanding.reset(session);
        change.commit(change.before().handingOver(SiteRecord.Role.STANDBY, successor), true);
    }

    private RoleChange begin() {
        RoleChange change = RoleChange.begin(session, site);
        if (change.before().role() != SiteRecord.Role.PRIMARY) {
            throw Problem.REFUSED.error(change.before().describe() + ", and no longer the primary");
        }
        return change;
    }
}
