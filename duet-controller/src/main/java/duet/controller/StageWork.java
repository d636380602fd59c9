package duet.controller;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import duet.archive.Archiver;
import duet.backup.DumpResult;
import duet.backup.Onlooker;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.restore.Restore;
import duet.restore.Restored;
import duet.schedule.Batch;
import duet.sites.Roles;
import duet.sites.Site;
import duet.state.DumpOrders;
import duet.state.Notices;
import duet.state.Outcomes;
import duet.state.Requests;
import duet.state.StateDatabase;
import duet.state.UntendedTables;
import duet.state.Versions;
import duet.transport.Job;
import duet.transport.Transfer;
import duet.warehouse.Located;
import duet.warehouse.shape.ReshapeOutcome;
import duet.warehouse.site.RequestQueue;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one job of any stage and records its success. */
final class StageWork {
    private static final Logger LOG = LoggerFactory.getLogger(StageWork.class);

    private final Config config;
    private final Roles roles;
    private final StateDatabase state;
    private final Versions versions;
    private final Outcomes outcomes;
    private final Overlaps overlaps;
    private final ShrinkGuard shrinkGuard;

    StageWork(Config config, Roles roles, StateDatabase state) {
        this.config = config;
        this.roles = roles;
        this.state = state;
        overlaps = new Overlaps(roles);
        versions = new Versions(state, config.archives().names());
        shrinkGuard = new ShrinkGuard(config.policies(), state, versions);
        outcomes = new Outcomes(state);
    }

    void perform(Job job, Batch batch) {
        Stopwatch watch = Stopwatch.createStarted();
        List<Manifest> done = switch (batch.lane().stage()) {
            case BACKUP -> backUp(job, batch);
            case TRANSPORT -> transport(job, batch);
            case RESTORE -> restore(job, batch);
            case ARCHIVE -> archive(job, batch);
        };
        if (!done.isEmpty()) {
            LogContext.versions(Lists.transform(done, Manifest::version));
            LOG.info(
                    "{}: {} done in {}: version {}, {}",
                    Units.some(batch.tables()),
                    batch.lane(),
                    Units.duration(watch.elapsed()),
                    Units.some(Lists.transform(done, Manifest::version)),
                    Units.count(done.stream().mapToLong(Manifest::rows).sum(), "row"));
        }
    }

    private List<Manifest> backUp(Job job, Batch batch) {
        // A version that may be held back must not lock its tables on a standby.
        List<String> idle =
                batch.large() && !shrinkGuard.guards(batch) ? new DumpOrders(state).idleDestinations(batch) : List.of();
        Overlaps.Following following = overlaps.towards(idle);
        try {
            return dump(job, batch, idle.isEmpty() ? null : following);
        } catch (RuntimeException e) {
            following.abandon();
            throw e;
        }
    }

    private List<Manifest> dump(Job job, Batch batch, @Nullable Onlooker onlooker) {
        DumpResult result = roles.primary()
                .backup()
                .dump(
                        job,
                        new DumpOrders(state)
                                .of(batch, roles.epoch(), config.timeouts().rebuild()),
                        onlooker);
        if (result instanceof DumpResult.Sealed sealed) {
            versions.record(job.id(), batch, sealed.manifests());
            return sealed.manifests();
        }
        outcomes.redirect(job.id(), batch.tasks(), ((DumpResult.Redirected) result).roots());
        return List.of();
    }

    private List<Manifest> transport(Job job, Batch batch) {
        Site standby = roles.standby(batch.lane().destination());
        Restore.Wanted wanted = standby.restore().wanted(versions.of(batch.tasks()));
        shrinkGuard.check(batch, wanted);
        overlaps.awaitSent(job, standby.name(), wanted.versions());
        Transfer.send(job, wanted.versions(), roles.primary().agents(), standby.agents(), wanted.topology());
        Set<Folder> sent = wanted.versions().stream().map(Manifest::folder).collect(toSet());
        outcomes.arrived(
                job.id(),
                batch.tasks().stream()
                        .filter(task -> sent.contains(task.version()))
                        .toList());
        outcomes.delivered(
                job.id(),
                batch.tasks().stream()
                        .filter(task -> !sent.contains(task.version()))
                        .toList(),
                "the standby already holds it");
        return wanted.versions();
    }

    private List<Manifest> restore(Job job, Batch batch) {
        Site standby = roles.standby(batch.lane().destination());
        List<Manifest> manifests = versions.of(batch.tasks());
        Set<TableName> overdue = Batch.tablesOf(batch.tasks().stream()
                .filter(task -> config.timeouts()
                        .readerGrace()
                        .filter(grace -> task.troubles().hasHad(Problem.BUSY, grace))
                        .isPresent())
                .toList());
        Restored restored = overlaps.commit(job, standby.name(), manifests)
                .orElseGet(() -> standby.restore().apply(job, manifests, overdue));
        Notices notices = new Notices(state);
        notices.withdrawMissingLinks(standby.name(), batch.tables());
        for (String note : restored.notes()) {
            LOG.warn("{}: {}", standby.name(), note);
            batch.tables().stream()
                    .filter(table -> note.startsWith(table + ": ") && note.contains(ReshapeOutcome.LEFT_OUT))
                    .findFirst()
                    .ifPresentOrElse(
                            table -> notices.postMissingLink(standby.name(), table, note),
                            () -> notices.postOfLoad(standby.name(), note));
        }
        followUp(restored.followUps(), manifests);
        outcomes.delivered(
                job.id(), batch.tasks(), restored.notes().isEmpty() ? null : String.join(" ", restored.notes()));
        new UntendedTables(state).add(standby.name(), restored.toAnalyze(), restored.toVacuum());
        return manifests;
    }

    /** A follow-up only completes definitions, so a primary that is away must not fail the load that asked for it. */
    private void followUp(Set<TableName> tables, List<Manifest> loaded) {
        try {
            if (!tables.isEmpty()) {
                Set<TableName> group =
                        roles.primary().sessions().call(session -> Located.find(session, tables)).values().stream()
                                .map(Located::root)
                                .collect(toCollection(TreeSet::new));
                // A follow-up's follow-up takes the earlier tables along, so each is a larger group and the chain ends.
                List<Manifest> earlier = loaded.stream()
                        .filter(version ->
                                version.names().size() > 1 && new Requests(state).areUnattended(version.requests()))
                        .toList();
                if (earlier.stream().noneMatch(version -> version.names().containsAll(group))) {
                    earlier.forEach(version -> version.tables().forEach(table -> group.add(table.name())));
                    // As a group: on its own, one end of a link would be copied over and over while the other is held
                    // up.
                    roles.primary()
                            .sessions()
                            .run(session -> RequestQueue.add(
                                    session, List.of(List.copyOf(group)), RequestQueue.UNATTENDED, 0, false));
                }
            }

        } catch (DuetException e) {
            LOG.warn("{}: left to the next reconcile: {}", Units.some(tables), e.getMessage());
        }
    }

    private List<Manifest> archive(Job job, Batch batch) {
        List<Manifest> manifests = versions.of(batch.tasks());
        Archiver.file(
                job,
                batch.lane().destination(),
                manifests,
                roles.primary().agents(),
                roles.primary().topology().coordinator());
        outcomes.delivered(job.id(), batch.tasks(), null);
        return manifests;
    }
}
