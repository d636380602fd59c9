package duet.controller;

import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import duet.config.Config;
import duet.model.TableName;
import duet.model.Units;
import duet.sites.Roles;
import duet.sites.compare.Comparison;
import duet.sites.compare.Finding;
import duet.sites.compare.Repairs;
import duet.state.Notices;
import duet.state.Readings;
import duet.state.StateDatabase;
import duet.state.Timetable;
import duet.state.Topic;
import duet.transport.Job;
import duet.warehouse.UserTables;
import duet.warehouse.site.RequestQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Verifies every protected table on a schedule, a few at a time. It goes on where it was after a restart. */
final class Verifier implements Runnable {
    private static final String CHORE = "verify";
    private static final int AT_ONCE = 50;

    private final Config config;
    private final Roles roles;
    private final Duration period;
    private final Timetable timetable;
    private final Readings readings;
    private final Notices notices;

    /** By standby, in this round. */
    private final SetMultimap<String, TableName> damaged = TreeMultimap.create();

    private List<TableName> tables = List.of();

    Verifier(Config config, Roles roles, StateDatabase state, Duration period) {
        this.config = config;
        this.roles = roles;
        this.period = period;
        timetable = new Timetable(state);
        readings = new Readings(state);
        notices = new Notices(state);
    }

    @Override
    public void run() {
        int done = readings.find(Readings.VERIFIED_TABLES).orElse(0L).intValue();
        if (done == 0 && !timetable.isDue(CHORE, period)) {
            return;
        }
        if (done == 0) {
            damaged.clear();
            notices.replaceAll(Topic.DAMAGE, Map.of());
        }
        if (done == 0 || tables.isEmpty()) {
            tables = roles.primary().sessions().call(UserTables::list).stream()
                    .filter(config.tables()::matches)
                    .toList();
        }
        verify(tables.stream().skip(done).limit(AT_ONCE).toList());
        boolean over = done + AT_ONCE >= tables.size();

        readings.record(Readings.VERIFIED_TABLES, over ? 0 : done + AT_ONCE);
        if (over) {
            timetable.ran(CHORE);
            if (!notices.has(Topic.DAMAGE) && !tables.isEmpty()) {
                readings.record(Readings.VERIFIED_AT, Instant.now().getEpochSecond());
            }
        }
    }

    private void verify(List<TableName> some) {
        List<Finding> damage;
        try (Job job = roles.primary().newJob()) {
            damage = Comparison.ofRows(roles).guardedBy(roles.primary().guardFor(job)).of(some, percent -> {}).stream()
                    .filter(finding -> finding.kind() == Finding.Kind.DIFFERS)
                    .toList();
        }
        Repairs.enqueue(roles.primary(), damage, RequestQueue.WATCHED);
        damage.forEach(finding -> damaged.put(finding.standby(), finding.table()));
        damaged.asMap()
                .forEach((standby, wrong) -> notices.post(
                        Topic.DAMAGE.about(standby),
                        Units.some(wrong) + " did not hold what was delivered, and is being copied again"));
    }
}
