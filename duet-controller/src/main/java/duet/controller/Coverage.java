package duet.controller;

import com.google.common.collect.Multimaps;
import duet.config.Config;
import duet.config.Deadline;
import duet.config.Policies;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.sites.Roles;
import duet.sites.Site;
import duet.state.Debts;
import duet.state.Notices;
import duet.state.Readings;
import duet.state.StateDatabase;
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

    private Set<TableName> tables = Set.of();

    Coverage(Config config, Roles roles, StateDatabase state) {
        this.config = config;
        this.roles = roles;
        this.state = state;
    }

    @Override
    public void run() {
        // A site that is away has a notice of its own.
        quietly(() -> tables = roles.primary().sessions().call(UserTables::list));
        roles.standbys()
                .forEach(standby -> quietly(
                        () -> snapshots.put(standby.name(), standby.sessions().call(Ledger::snapshots))));
        if (snapshots.size() == roles.standbys().size()) {
            new Readings(state)
                    .record(
                            Readings.UNPROTECTED,
                            tables.stream()
                                    .filter(config.tables()::matches)
                                    .filter(table ->
                                            snapshots.values().stream().noneMatch(held -> held.containsKey(table)))
                                    .count());
        }
        Map<String, String> missed = new HashMap<>();
        Multimaps.index(tables, table -> config.policies().setting(table, Policies.Policy::deadline))
                .asMap()
                .forEach((deadline, due) -> deadline.ifPresent(
                        one -> roles.standbys().forEach(standby -> judge(one, due, standby, missed))));
        new Notices(state).replaceAll(Notices.DEADLINE, missed);
    }

    private void judge(Deadline deadline, Collection<TableName> due, Site standby, Map<String, String> missed) {
        Instant time = deadline.lastBefore(Instant.now());
        Map<TableName, Instant> held = snapshots.getOrDefault(standby.name(), Map.of());
        Set<TableName> owed = new Debts(state).enqueuedBefore(standby.name(), time);
        List<TableName> late = due.stream()
                .filter(standby.config().tables()::matches)
                .filter(table -> owed.contains(table)
                        || held.getOrDefault(table, Instant.MIN).isBefore(time.minus(deadline.within())))
                .toList();
        if (!late.isEmpty()) {
            missed.merge(
                    Notices.DEADLINE + LocalDate.ofInstant(time, deadline.zone()) + " " + deadline + " on "
                            + standby.name(),
                    "still lacks " + Units.some(late),
                    (one, other) -> one + "; " + other);
        }
    }

    private static void quietly(Runnable work) {
        try {
            work.run();
        } catch (DuetException e) {
            if (e.problem() != Problem.UNAVAILABLE) {
                throw e;
            }
        }
    }
}
