package duet.controller;

import com.google.common.util.concurrent.RateLimiter;
import duet.sites.Site;
import duet.state.Debts;
import duet.state.StateDatabase;
import duet.warehouse.site.Outstanding;
import java.time.Instant;

/** Keeps a standby told of what it is still owed, for the day when nobody else can say. */
final class OutstandingNote implements Runnable {
    private final Site standby;
    private final long epoch;
    private final Poller poller;
    private final Debts debts;
    private final RateLimiter vacuums = RateLimiter.create(1.0 / 60);

    OutstandingNote(Site standby, long epoch, Poller poller, StateDatabase state) {
        this.standby = standby;
        this.epoch = epoch;
        this.poller = poller;
        debts = new Debts(state);
    }

    @Override
    public void run() {
        // The time first: all that was polled by then is in the state.
        Instant polledAt = poller.polledAt();
        Outstanding note = new Outstanding(epoch, polledAt, debts.to(standby.name(), epoch, poller::seenAt));
        standby.sessions().run(session -> {
            note.write(session);
            if (vacuums.tryAcquire()) {
                Outstanding.vacuum(session);
            }
        });
    }
}
