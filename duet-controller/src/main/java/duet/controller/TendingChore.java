package duet.controller;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.util.concurrent.RateLimiter;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import duet.schedule.RetryPolicy;
import duet.sites.Site;
import duet.state.StateDatabase;
import duet.state.UntendedTables;
import duet.warehouse.load.Tending;
import duet.warehouse.site.FollowUps;
import duet.warehouse.site.Ledger;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Analyzes and vacuums a site's loaded tables, and compacts its ledger, outside any load's transaction. */
final class TendingChore implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(TendingChore.class);
    private static final Duration WHEN_IDLE = Duration.ofSeconds(5);
    private static final Duration WHEN_BUSY = Duration.ofMinutes(10);
    private static final Duration LONGEST_DELAY = Duration.ofHours(1);

    private final Site site;
    private final boolean isStandby;
    private final UntendedTables untended;
    private final FollowUps followUps = new FollowUps();
    private final RateLimiter compactions = RateLimiter.create(1.0 / 600);
    private final Multiset<TableName> fruitless = HashMultiset.create();
    private boolean handedOver;

    /** On a primary no VACUUM is repeated, since the dead rows there may be ETL's. */
    TendingChore(Site site, boolean isStandby, StateDatabase state) {
        this.site = site;
        this.isStandby = isStandby;
        untended = new UntendedTables(state);
    }

    @Override
    public void run() {
        if (!handedOver) {
            untended.handOver(
                    site.name(), tables -> site.sessions().run(session -> FollowUps.addUntended(session, tables)));
            handedOver = true;
        }
        for (FollowUps.Untended next : site.sessions().call(followUps::untended)) {
            if (next.waited().compareTo(WHEN_IDLE) < 0
                    || (next.waited().compareTo(WHEN_BUSY) < 0 && untended.mustWait(site.name()))) {
                break;
            }
            if (tend(next)) {
                followUps.markDone(next.ids());
            }
        }
        site.sessions().run(session -> {
            if (followUps.settle(session) && compactions.tryAcquire()) {
                Ledger.compact(session);
                FollowUps.vacuum(session);
            }
        });
    }

    /** Returns false if it is worth another try. */
    private boolean tend(FollowUps.Untended work) {
        try {
            site.sessions().run(session -> {
                session.limitStatementsTo(Duration.ofHours(6));
                if (Tending.tend(session, work.table(), work.analyze(), work.vacuum()) && isStandby) {
                    int earlier = fruitless.add(work.table(), 1);
                    FollowUps.vacuumAgain(
                            session, work.table(), RetryPolicy.doubled(WHEN_IDLE, earlier, LONGEST_DELAY));
                } else {
                    fruitless.setCount(work.table(), 0);
                }
            });
        } catch (DuetException e) {
            if (e.problem() == Problem.UNAVAILABLE) {
                throw e;
            }
            if (e.problem() != Problem.BUSY && e.problem() != Problem.MISSING_PREREQUISITE) {
                LOG.warn("{}: could not be analyzed or vacuumed: {}", work.table(), e.getMessage());
            }
            return e.problem() != Problem.BUSY;
        }
        return true;
    }
}
