package duet.controller;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import duet.config.Config;
import duet.config.Policies;
import duet.model.Request;
import duet.model.Run;
import duet.model.TableName;
import duet.model.Units;
import duet.sites.Roles;
import duet.state.Notices;
import duet.state.Risks;
import duet.state.StateDatabase;
import duet.state.Topic;
import duet.warehouse.change.Counters;
import duet.warehouse.site.RequestQueue;
import duet.warehouse.site.Signals;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when a table that has changed is copied although nobody has enqueued it. It must not publish ETL's half-done work. */
final class Unasked {
    private static final Logger LOG = LoggerFactory.getLogger(Unasked.class);
    private static final Duration TOLD_FOR = Duration.ofHours(1);

    private final Config config;
    private final Roles roles;
    private final Risks risks;
    private final Notices notices;
    private final Poller poller;
    private final ScheduledSyncs schedules;

    /** The tables that ETL usually enqueues and has not, with the times at which Duet did. */
    private final Map<TableName, Instant> forgotten = new TreeMap<>();

    Unasked(Config config, Roles roles, StateDatabase state, Poller poller, ScheduledSyncs schedules) {
        this.config = config;
        this.roles = roles;
        this.poller = poller;
        this.schedules = schedules;
        risks = new Risks(state);
        notices = new Notices(state);
    }

    /**
     * @param moving the tables that were not still from the last look to this one
     * @param byPolicy whether a policy has these tables copied once they are still, whoever else enqueues them
     */
    synchronized void decide(Set<TableName> tables, Set<TableName> moving, boolean byPolicy, Instant now) {
        List<Risks.Uncopied> changed = risks.uncopied().stream()
                .filter(change -> tables.contains(change.table()))
                .toList();
        if (!changed.isEmpty()) {
            Set<TableName> busy = Sets.union(moving, roles.primary().sessions().call(Counters::beingWritten));
            Map<TableName, String> waiting = inRuns(Lists.transform(changed, Risks.Uncopied::table), now);
            changed.forEach(change -> reasonToWait(change, busy.contains(change.table()), byPolicy, now)
                    .ifPresent(why -> waiting.putIfAbsent(change.table(), why)));
            List<Risks.Uncopied> due = changed.stream()
                    .filter(change -> !waiting.containsKey(change.table()))
                    .toList();
            enqueue(due);
            risks.decide(waiting, Lists.transform(due, Risks.Uncopied::table));
            due.stream()
                    .filter(change -> change.isEtls() && !byPolicy)
                    .forEach(change -> forgotten.put(change.table(), now));
        }
        forgotten.values().removeIf(time -> time.plus(TOLD_FOR).isBefore(now));
        notices.replaceAll(
                Topic.FORGOTTEN,
                forgotten.isEmpty()
                        ? Map.of()
                        : Map.of(
                                Topic.FORGOTTEN.subject(),
                                "ETL has changed " + Units.some(forgotten.keySet())
                                        + " and not enqueued it within the lag target, so Duet has"));
    }

    private Optional<String> reasonToWait(Risks.Uncopied change, boolean busy, boolean byPolicy, Instant now) {
        if (config.policies().setting(change.table(), Policies.Policy::watch).equals(Optional.of(Optional.empty()))) {
            return Optional.of("its policy leaves it to ETL");
        }
        Duration target = config.policies().lagTargetOf(change.table());
        boolean isEtls = change.isEtls() && !byPolicy;
        // A quarter of the target is left for the copy.
        Instant latest = change.since().plus(isEtls ? target : target.minus(target.dividedBy(4)));
        if (!now.isBefore(latest)) {
            return Optional.empty();
        }
        String until = " until " + latest.truncatedTo(ChronoUnit.SECONDS) + " at the latest";
        if (isEtls) {
            return Optional.of("ETL usually enqueues it, and Duet leaves it to ETL" + until);
        }
        if (busy || !change.isCertain()) {
            return Optional.of("Duet waits for it to be still," + until);
        }
        return change.isNew() && !schedules.hasSyncedSchema()
                ? Optional.of("it is new, and a schema sync goes first")
                : Optional.empty();
    }

    /** A closed run counts until it is published, but no standby that is away may keep tables from the others for long. */
    private Map<TableName, String> inRuns(List<TableName> tables, Instant now) {
        List<Run> runs = poller.signals().runs().stream()
                .filter(run -> run.closedAt() == null
                        || run.closedAt().plus(config.policies().lagTarget()).isAfter(now))
                .toList();
        Map<TableName, Run> covered =
                roles.primary().sessions().call(session -> Signals.covering(session, runs, tables));
        return new HashMap<>(Maps.transformValues(
                covered, run -> run + (run.closedAt() == null ? " is open" : " is not yet published")));
    }

    /** A first copy of the whole warehouse gives way to changes. */
    private void enqueue(List<Risks.Uncopied> due) {
        Multimaps.index(due, Risks.Uncopied::isNew).asMap().forEach((isNew, some) -> {
            List<TableName> tables = some.stream().map(Risks.Uncopied::table).toList();
            LOG.info("{}: enqueued, since nobody else has", Units.some(tables));
            roles.primary()
                    .sessions()
                    .run(session -> RequestQueue.add(
                            session,
                            Lists.transform(tables, List::of),
                            RequestQueue.WATCHED,
                            isNew ? Request.LOW_PRIORITY : 0,
                            false));
        });
    }
}
