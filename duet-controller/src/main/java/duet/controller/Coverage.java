package duet.controller;

import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import duet.config.Config;
import duet.config.Deadline;
import duet.config.Policies;
import duet.model.TableName;
import duet.model.Units;
import duet.sites.Roles;
import duet.sites.Site;
import duet.state.Debts;
import duet.state.Notices;
import duet.state.Readings;
import duet.state.Risks;
import duet.state.StateDatabase;
import duet.state.Subject;
import duet.state.Topic;
import duet.warehouse.UserTables;
import duet.warehouse.site.Ledger;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Counts the tables that no standby has, and finds those that have missed their deadline. */
final class Coverage implements Runnable {
    private final Config config;
    private final Roles roles;
    private final StateDatabase state;

    /** As each standby last told them, so that one that is away is judged by what it had. */
    private final Map<String, Map<TableName, Instant>> snapshots = new HashMap<>();

    /** When each of the primary's tables was first seen. Those of the first look have always been there. */
    private Map<TableName, Instant> seenAt = Map.of();

    Coverage(Config config, Roles roles, StateDatabase state) {
        this.config = config;
        this.roles = roles;
        this.state = state;
    }

    @Override
    public void run() {

        Instant now = seenAt.isEmpty() ? Instant.MIN : state.clock().instant();
        Chores.unlessAway(() -> {
                    seenAt = Maps.toMap(
                            roles.primary().sessions().<Set<TableName>>call(UserTables::list),
                            table -> seenAt.getOrDefault(table, now));
                    new Risks(state).keepUnseen(Sets.filter(seenAt.keySet(), config.tables()::matches));
                })
                .run();
        Set<TableName> tables = seenAt.keySet();
        for (Site standby : roles.standbys()) {
            Chores.unlessAway(() ->
                            snapshots.put(standby.name(), standby.sessions().call(Ledger::snapshots)))
                    .run();
        }
        if (snapshots.size() == roles.standbys().size()) {
            new Risks(state)
                    .recordUnprotected(Maps.toMap(
                            Sets.filter(
                                    tables,
                                    table -> config.tables().matches(table)
                                            && snapshots.values().stream().noneMatch(held -> held.containsKey(table))),
                            table -> state.clock()
                                    .instant()
                                    .plus(config.policies().lagTargetOf(table))));
            new Readings(state)
                    .record(Readings.COUNTED_AT, state.clock().instant().getEpochSecond());
        }
        Map<Subject, String> missed = new HashMap<>();
        // A table that ETL dropped and failed to build again is as late as any.
        roles.standbys()
                .forEach(standby -> Multimaps.index(
                                Sets.union(tables, heldBy(standby).keySet()),
                                table -> config.policies().setting(table, Policies.Policy::deadline))
                        .asMap()
                        .forEach((deadline, due) -> deadline.ifPresent(one -> judge(one, due, standby, missed))));
        new Notices(state).replaceAll(Topic.DEADLINE, missed);
    }

    private void judge(Deadline deadline, Collection<TableName> due, Site standby, Map<Subject, String> missed) {
        Instant time = deadline.lastBefore(state.clock().instant());
        Map<TableName, Instant> held = heldBy(standby);
        Set<TableName> owed = new Debts(state).enqueuedBefore(standby.name(), time);
        List<TableName> late = due.stream()
                .filter(standby.config().tables()::matches)
                .filter(table -> held.containsKey(table)
                        || seenAt.getOrDefault(table, Instant.MIN).isBefore(time))
                .filter(table -> owed.contains(table)
                        || held.getOrDefault(table, Instant.MIN).isBefore(time.minus(deadline.within())))
                .toList();
        if (!late.isEmpty()) {
            missed.merge(
                    Subject.ofDeadline(LocalDate.ofInstant(time, deadline.zone()), deadline.toString(), standby.name()),
                    "still lacks " + Units.some(late),
                    (one, other) -> one + "; " + other);
        }
    }

    private Map<TableName, Instant> heldBy(Site standby) {
        return snapshots.getOrDefault(standby.name(), Map.of());
    }
}
