package duet.warehouse.site;

import com.google.common.base.Stopwatch;
import duet.model.Problem;
import duet.model.Units;
import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
import java.time.Duration;
import java.util.List;

/** A transaction that changes a site's role. While it is open no load is, and none can start. */
public final class RoleChange {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Session session;
    private final SiteRecord before;

    private RoleChange(Session session, SiteRecord before) {
        this.session = session;
        this.before = before;
    }

    /** Ends the sessions in its way. */
    public static RoleChange begin(Session session, String site) {
        Stopwatch watch = Stopwatch.createStarted();
        while (true) {
            session.begin();
            if (session.unlessBusy(
                    () -> session.execute(
                            "set local lock_timeout = '300ms'; lock duet.site in exclusive mode; set local lock_timeout = '5s'"))) {
                SiteRecord before = SiteRecord.read(session, site);
                SiteSchema.upgradeWithin(session);
                return new RoleChange(session, before);
            }
            session.rollback();
            // Another change of role is waited for, unless it has stalled.
            List<Integer> holders = session.list(
                    """
                    select pid, pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid in (
                      select pid from pg_locks l where %s and relation = 'duet.site'::regclass and granted and mode <> 'AccessShareLock'
                        and (mode <> 'ExclusiveLock' or ?))""".formatted(session.sql(Phrase.IS_COORDINATORS_LOCK)),
                    row -> row.getInt(1),
                    watch.elapsed().compareTo(PATIENCE.dividedBy(2)) > 0);
            if (watch.elapsed().compareTo(PATIENCE) > 0) {
                throw Problem.BUSY.error(session.label()
                        + ": duet.site is locked by sessions that would not end, with pid " + Units.some(holders));
            }
        }
    }

    public SiteRecord before() {
        return before;
    }

    public void commit(SiteRecord after, boolean readOnly) {
        session.update(
                "update duet.site set role = ?, epoch = ?, led_epoch = ?, upstream = ?::text, successor = ?::text",
                after.role().toString(),
                after.epoch(),
                after.ledEpoch(),
                after.upstream(),
                after.successor());
        if (before.role() == SiteRecord.Role.PRIMARY && after.role() != SiteRecord.Role.PRIMARY) {
            Publications.setAside(session);
        }
        if (WriteGate.isClosed(session) != readOnly) {
            session.execute(WriteGate.sql(session, readOnly));
        }
        session.commit();
    }
}
