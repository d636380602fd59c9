package duet.controller;

import com.google.common.util.concurrent.RateLimiter;
import duet.sites.Site;
import duet.state.Requests;
import duet.state.StateDatabase;
import duet.warehouse.site.RequestQueue;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/** Removes from the primary's queue the requests that are delivered everywhere or cancelled. */
final class Pruner implements Runnable {
    private static final int AT_ONCE = 10_000;

    private final Site primary;
    private final Requests requests;
    private final AtomicLong pruned = new AtomicLong();
    private final RateLimiter vacuums = RateLimiter.create(1.0 / 60);

    Pruner(Site primary, StateDatabase state) {
        this.primary = primary;
        this.requests = new Requests(state);
    }

    long pruned() {
        return pruned.get();
    }

    @Override
    public void run() {
        List<UUID> settled = requests.settled(AT_ONCE);
        if (!settled.isEmpty() && primary.sessions().call(session -> RequestQueue.prune(session, settled))) {
            requests.markPruned(settled);
            pruned.addAndGet(settled.size());
            if (vacuums.tryAcquire()) {
                primary.sessions().run(RequestQueue::vacuum);
            }
        }
    }
}
