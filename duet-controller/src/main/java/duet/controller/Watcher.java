package duet.controller;

import com.google.common.collect.Maps;
import duet.config.Policies;
import duet.model.TableName;
import duet.sites.Site;
import duet.sites.compare.Stamps;
import duet.transport.Job;
import duet.warehouse.UserTables;
import duet.warehouse.site.RequestQueue;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Enqueues the watched tables that have changed and then stayed still from one look to the next. */
final class Watcher implements Runnable {
    private final Policies policies;
    private final Site primary;
    private final Duration period;
    private final Map<TableName, String> enqueued = new HashMap<>();
    private Map<TableName, String> lastSeen = Map.of();

    /** It looks after the tables whose policy has this period. */
    Watcher(Policies policies, Site primary, Duration period) {
        this.policies = policies;
        this.primary = primary;
        this.period = period;
    }

    @Override
    public void run() {
        List<TableName> watched = primary.sessions().call(UserTables::list).stream()
                .filter(table ->
                        policies.setting(table, Policies.Policy::watch).equals(Optional.of(Optional.of(period))))
                .toList();
        Map<TableName, String> seen;
        try (Job job = primary.newJob()) {
            seen = Stamps.of(primary, watched, primary.guardFor(job));
        }
        Map<TableName, String> still = Maps.difference(seen, lastSeen).entriesInCommon();
        Map<TableName, String> due =
                Map.copyOf(Maps.filterEntries(still, entry -> !entry.getValue().equals(enqueued.get(entry.getKey()))));
        if (!due.isEmpty()) {
            primary.sessions()
                    .run(session -> RequestQueue.add(
                            session, due.keySet().stream().map(List::of).toList(), RequestQueue.UNATTENDED, 0, false));
        }
        enqueued.keySet().retainAll(Set.copyOf(watched));
        enqueued.putAll(due);
        lastSeen = seen;
    }
}
