package duet.controller;

import com.google.common.util.concurrent.RateLimiter;
import duet.sites.Site;
import duet.state.Debts;
import duet.state.Readings;
import duet.state.Risks;
import duet.state.StateDatabase;
import duet.warehouse.site.Outstanding;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Keeps a standby told of what it is still owed, for the day when nobody else can say. */
final class OutstandingNote implements Runnable {
    private final Site standby;
    private final long epoch;
    private final Poller poller;
    private final StateDatabase state;
    private final RateLimiter vacuums = RateLimiter.create(1.0 / 60);

    OutstandingNote(Site standby, long epoch, Poller poller, StateDatabase state) {
        this.standby = standby;
        this.epoch = epoch;
        this.poller = poller;
        this.state = state;
    }

    @Override
    public void run() {
        // Times and closes first: all that they vouch for is in the state by then.
        Instant polledAt = poller.polledAt();
        Outstanding.Watch watch = new Outstanding.Watch(
                new Readings(state)
                        .find(Readings.LOOKED_AT)
                        .map(Instant::ofEpochSecond)
                        .orElse(null),
                poller.signals().runs());
        List<Outstanding.Owed> owed = new ArrayList<>(new Debts(state).to(standby.name(), epoch, poller::seenAt));
        owed.addAll(new Risks(state).owedTo(standby.name()));
        Outstanding note = new Outstanding(epoch, polledAt, owed, watch);
        standby.sessions().run(session -> {
            note.write(session);
            if (vacuums.tryAcquire()) {
                Outstanding.vacuum(session);
            }
        });
    }
}
