package duet.controller;

import com.google.common.util.concurrent.RateLimiter;
import duet.model.DuetException;
import duet.model.Problem;
import duet.restore.Tending;
import duet.sites.Site;
import duet.state.StateDatabase;
import duet.state.UntendedTables;
import duet.warehouse.site.Ledger;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Analyzes and vacuums a standby's loaded tables, and compacts its ledger, outside any load's transaction. */
final class TendingChore implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(TendingChore.class);

    private final Site standby;
    private final UntendedTables untended;
    private final RateLimiter compactions = RateLimiter.create(1.0 / 600);

    TendingChore(Site standby, StateDatabase state) {
        this.standby = standby;
        this.untended = new UntendedTables(state);
    }

    @Override
    public void run() {
        boolean worked = false;
        for (Optional<UntendedTables.Entry> next = untended.take(standby.name());
                next.isPresent();
                next = untended.take(standby.name())) {
            tend(next.get());
            worked = true;
        }
        if (worked && compactions.tryAcquire()) {
            standby.sessions().run(Ledger::compact);
        }
    }

    private void tend(UntendedTables.Entry work) {
        try {
            standby.sessions().run(session -> {
                session.limitStatementsTo(Duration.ofHours(6));
                Tending.tend(session, work.table(), work.vacuum());
            });
        } catch (DuetException e) {
            if (e.problem() == Problem.UNAVAILABLE || e.problem() == Problem.BUSY) {
                untended.add(standby.name(), List.of(work.table()), work.vacuum() ? List.of(work.table()) : List.of());
            } else if (e.problem() != Problem.MISSING_PREREQUISITE) {
                LOG.warn("{}: could not be analyzed: {}", work.table(), e.getMessage());
            }
        }
    }
}
