package duet.controller;

import com.google.common.base.Stopwatch;
import duet.model.DuetException;
import duet.sites.Site;
import duet.state.Readings;
import duet.state.SpoolUse;
import duet.state.StateDatabase;
import duet.state.Status;
import duet.transport.Job;
import duet.transport.host.SpoolCalls;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongSupplier;

/** Clears a site's spools of all that no task needs. This one rule also removes whatever a crash left behind. */
final class SpoolCleanup implements Runnable {
    private static final Duration WHEN_IDLE = Duration.ofSeconds(30);
    private final Site site;
    private final SpoolUse use;
    private final Readings readings;
    private final Map<String, Status.Spool> measured = new HashMap<>();
    private final LongSupplier activity;
    private final Stopwatch sinceSwept = Stopwatch.createStarted();
    private final Set<String> hosts = new TreeSet<>();
    private long sweptAt = -1;
    private boolean wasEmpty;

    SpoolCleanup(Site site, StateDatabase state, LongSupplier activity) {
        this.site = site;
        this.use = new SpoolUse(state);
        this.activity = activity;
        readings = new Readings(state);
    }

    @Override
    public void run() {
        long now = activity.getAsLong();
        if (now == sweptAt && wasEmpty && sinceSwept.elapsed().compareTo(WHEN_IDLE) < 0) {
            return;
        }
        List<DuetException> failures = new ArrayList<>();
        // A host that has left the cluster may still hold chunks, and so may one whose database is down.
        hosts.retainAll(site.agents().running());
        hosts.addAll(site.agents().running());
        attempt(() -> hosts.addAll(site.topology().hosts()), failures);
        wasEmpty = true;
        hosts.forEach(host -> attempt(() -> sweep(host), failures));
        measured.keySet().retainAll(hosts);
        readings.recordSpools(site.name(), List.copyOf(measured.values()));
        if (!failures.isEmpty()) {
            wasEmpty = false;
            throw failures.get(0);
        }
        sweptAt = now;
        sinceSwept.reset().start();
    }

    private void sweep(String host) {
        try (Job job = site.newJob()) {
            SpoolCalls.Listing listing = job.call(site.agents(), host, new SpoolCalls.ListSpool());
            measured.put(host, new Status.Spool(site.name(), host, listing.used(), listing.room()));
            SpoolCalls.Contents listed = listing.contents();
            if (!listed.isEmpty()) {
                wasEmpty = false;
                job.call(site.agents(), host, new SpoolCalls.Sweep(use.dead(site.name(), listed)));
            }
        }
    }

    private static void attempt(Runnable work, List<DuetException> failures) {
        try {
            work.run();
        } catch (DuetException e) {
            failures.add(e);
        }
    }
}
