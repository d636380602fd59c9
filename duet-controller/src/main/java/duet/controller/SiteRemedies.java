package duet.controller;

import com.google.common.collect.Comparators;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Stage;
import duet.model.TableName;
import duet.model.Units;
import duet.schedule.Task;
import duet.schedule.Verdict;
import duet.sites.Roles;
import duet.state.StateDatabase;
import duet.state.Versions;
import duet.warehouse.shape.Knots;
import duet.warehouse.site.RequestQueue;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the sites' condition changes about a setback, and what is done on them about it. */
final class SiteRemedies implements Setbacks.Remedies {
    private static final Logger LOG = LoggerFactory.getLogger(SiteRemedies.class);

    private final Config config;
    private final Roles roles;
    private final ScheduledSyncs schedules;
    private final Versions versions;

    SiteRemedies(Config config, StateDatabase state, Roles roles, ScheduledSyncs schedules) {
        this.config = config;
        this.roles = roles;
        this.schedules = schedules;
        versions = new Versions(state, config.archives().names());
    }

    @Override
    public Verdict reconsider(Task task, String destination, Problem problem, Verdict verdict) {
        boolean readsSourceSpool = task.stage() == Stage.TRANSPORT || task.stage() == Stage.ARCHIVE;
        if (readsSourceSpool
                && problem == Problem.UNAVAILABLE
                && task.troubles().hasHad(problem, config.timeouts().hostGrace())
                && lostItsHost(task)) {
            return Verdict.Redump.IN_FULL;
        }
        if (problem == Problem.SPOOL_FULL
                && task.troubles().hasHad(problem, config.timeouts().job())) {
            return Verdict.GiveUp.AS_IT_IS;
        }
        if (problem != Problem.MISSING_PREREQUISITE
                || task.stage() != Stage.RESTORE
                || !(verdict instanceof Verdict.GiveUp)) {
            return verdict;
        }
        // The sync that may bring what a load lacks can take longer than all its attempts.
        return task.troubles().hasHad(problem, schedules.sinceLastSync(destination))
                ? Verdict.Redump.AFRESH
                : new Verdict.Defer(Comparators.min(config.retries().longestDelay(), Duration.ofSeconds(10)));
    }

    @Override
    public void supplyPrerequisites(String standby, List<Task> loads) {
        schedules.syncSchemaSoon(standby);
        loads.stream().filter(task -> task.troubles().attempts() == 1).forEach(this::enqueueWithItsKnot);
    }

    private void enqueueWithItsKnot(Task task) {
        try {
            roles.primary().sessions().run(session -> {
                Set<TableName> knot = Knots.around(session, task.tables());
                if (knot.size() > task.tables().size()) {
                    RequestQueue.add(session, List.of(List.copyOf(knot)), RequestQueue.UNATTENDED, 0, false);
                }
            });
        } catch (DuetException e) {
            LOG.debug("could not look for what {} needs", Units.some(task.tables()), e);
        }
    }

    /** While the host is part of the cluster, a new dump would need it just as much. */
    private boolean lostItsHost(Task task) {
        try {
            Set<String> acting = roles.primary().topology().hosts();
            return versions.of(List.of(task)).stream().anyMatch(version -> !acting.containsAll(version.hosts()));
        } catch (DuetException e) {
            return false;
        }
    }
}
