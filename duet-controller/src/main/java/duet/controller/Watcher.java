package duet.controller;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import duet.config.Config;
import duet.config.Policies;
import duet.model.TableName;
import duet.sites.Site;
import duet.sites.compare.Stamps;
import duet.state.Readings;
import duet.state.Risks;
import duet.state.StateDatabase;
import duet.transport.Job;
import duet.warehouse.UserTables;
import duet.warehouse.change.Counters;
import duet.warehouse.site.SiteClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks at some of the primary's tables, notes those that have moved as at risk, and has {@link Unasked} decide on them. */
final class Watcher implements Runnable {
    private final Config config;
    private final Site primary;
    private final Destinations destinations;
    private final Risks risks;
    private final Readings readings;
    private final Unasked unasked;

    /** That of the policy whose tables it looks after, or empty for all others. */
    private final Optional<Duration> period;

    private final Counters counters = new Counters();
    private @Nullable Map<TableName, Long> stamps;
    private @Nullable Instant lookedAt;

    Watcher(
            Config config,
            Site primary,
            StateDatabase state,
            Destinations destinations,
            Unasked unasked,
            Optional<Duration> period) {
        this.config = config;
        this.primary = primary;
        this.destinations = destinations;
        this.unasked = unasked;
        this.period = period;
        risks = new Risks(state);
        readings = new Readings(state);
    }

    /** Whether any watcher looks after it. */
    static boolean isWatched(Config config, TableName table) {
        return (config.schedule().watch().isPresent() && config.tables().matches(table))
                || periodOf(config, table).isPresent();
    }

    @Override
    public void run() {
        Instant began = primary.sessions().call(SiteClock::now);
        Map<TableName, Long> before = stamps == null ? risks.stamps() : stamps;
        Map<TableName, Long> seen = look(before);
        Instant now = primary.sessions().call(SiteClock::now);
        Set<TableName> moved = new HashSet<>();
        List<Risks.Seen> news = new ArrayList<>();
        seen.forEach((table, stamp) -> {
            // What the first look of all finds is left to the sweep, since counters say nothing of the past.
            if (!stamp.equals(before.get(table)) && (stamps != null || before.containsKey(table))) {
                moved.add(table);
            }
            if (stamps == null || moved.contains(table)) {
                news.add(new Risks.Seen(
                        table,
                        destinations.wanting(List.of(table)),
                        config.policies().lagTargetOf(table),
                        stamp,
                        moved.contains(table)));
            }
        });
        risks.note(
                news,
                lookedAt != null
                        ? lookedAt
                        : readings.find(Readings.LOOKED_AT)
                                .map(Instant::ofEpochSecond)
                                .orElse(began),
                now);
        risks.forget(Sets.filter(Sets.difference(before.keySet(), seen.keySet()), this::isOwn));
        Set<TableName> firstSeen = Set.copyOf(Sets.difference(seen.keySet(), before.keySet()));
        stamps = seen;
        lookedAt = began;
        if (period.isEmpty()) {
            readings.record(Readings.LOOKED_AT, began.getEpochSecond());
        }
        unasked.decide(seen.keySet(), Sets.union(moved, firstSeen), period.isPresent(), now);
    }

    private Map<TableName, Long> look(Map<TableName, Long> before) {
        if (period.isEmpty()) {
            return Map.copyOf(Maps.filterKeys(primary.sessions().call(counters::read), this::isOwn));
        }
        List<TableName> own = primary.sessions().call(UserTables::list).stream()
                .filter(this::isOwn)
                .toList();
        try (Job job = primary.newJob()) {
            Map<TableName, String> read = Stamps.of(primary, own, primary.guardFor(job));
            // One that is locked is being worked on.
            return Maps.toMap(
                    own,
                    table -> read.containsKey(table)
                            ? Hashing.sha256()
                                    .hashString(read.get(table), UTF_8)
                                    .asLong()
                            : before.getOrDefault(table, 0L) + 1);
        }
    }

    private boolean isOwn(TableName table) {
        return isWatched(config, table) && periodOf(config, table).equals(period);
    }

    private static Optional<Duration> periodOf(Config config, TableName table) {
        return config.policies().setting(table, Policies.Policy::watch).flatMap(period -> period);
    }
}
