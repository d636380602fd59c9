package duet.controller;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Stopwatch;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Lists;
import duet.archive.Archiver;
import duet.backup.DumpOrder;
import duet.backup.DumpResult;
import duet.backup.Onlooker;
import duet.config.Config;
import duet.formats.Inflow;
import duet.formats.Supply;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.Run;
import duet.model.TableName;
import duet.model.Units;
import duet.restore.Restore;
import duet.restore.Restored;
import duet.schedule.Batch;
import duet.sites.Roles;
import duet.sites.Site;
import duet.state.DumpOrders;
import duet.state.Outcomes;
import duet.state.Runs;
import duet.state.StateDatabase;
import duet.state.StoredBaselines;
import duet.state.Versions;
import duet.transport.Job;
import duet.transport.Transfer;
import duet.warehouse.Located;
import duet.warehouse.site.RequestQueue;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
    private final LoadReports reports;
    private final ShrinkGuard shrinkGuard;
    /** Why standbys could not load tables' files. The obstacle may be gone by the next day. */
    private final Cache<TableName, String> wantedAsRows =
            CacheBuilder.newBuilder().expireAfterWrite(Duration.ofHours(20)).build();

    StageWork(Config config, Roles roles, StateDatabase state, LoadReports reports) {
        this.reports = reports;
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
        List<DumpOrder> orders =
                new DumpOrders(state).of(batch, roles.epoch(), config.timeouts().rebuild(), this::exists);
        // A version that may be held back must not lock its tables on a standby.
        boolean mayWait = shrinkGuard.guards(batch)
                || orders.stream()
                        .anyMatch(order ->
                                !order.runs().isEmpty() || !order.floors().isEmpty());
        List<String> idle = batch.large() && !mayWait ? new DumpOrders(state).idleDestinations(batch) : List.of();
        Overlaps.OfDump ofDump = overlaps.towards(idle);
        try {
            return dump(job, batch, orders, idle.isEmpty() ? null : ofDump);
        } catch (RuntimeException e) {
            ofDump.abandon();
            throw e;
        }
    }

    private List<Manifest> dump(Job job, Batch batch, List<DumpOrder> orders, @Nullable Onlooker onlooker) {
        DumpResult result = roles.primary()
                .backup(table -> Optional.ofNullable(wantedAsRows.getIfPresent(table)), new StoredBaselines(state))
                .dump(job, orders, onlooker);
        if (result instanceof DumpResult.Sealed sealed) {
            versions.record(job.id(), batch, sealed.manifests());
            return sealed.manifests();
        }
        outcomes.redirect(job.id(), batch.tasks(), ((DumpResult.Redirected) result).roots());
        return List.of();
    }

    private boolean exists(TableName table) {
        return roles.primary()
                .sessions()
                .call(session -> Located.find(session, List.of(table)))
                .containsKey(table);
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
                .orElseGet(() -> load(job, standby, batch, manifests, overdue));
        if (!restored.notes().isEmpty() || !restored.followUps().isEmpty()) {
            // So that they show before the delivery does. What fails here, the chore does later.
            Chores.unlessAway(() -> reports.workOff(standby)).run();
        }
        outcomes.delivered(
                job.id(), batch.tasks(), restored.notes().isEmpty() ? null : String.join(" ", restored.notes()));

        return manifests;
    }

    private Restored load(Job job, Site standby, Batch batch, List<Manifest> manifests, Set<TableName> overdue) {
        Map<Run, Boolean> runs =
                manifests.stream().allMatch(version -> version.runs().isEmpty())
                        ? Map.of()
                        : new Runs(state).publishedBy(batch.tasks());
        try {
            return standby.restore().apply(job, manifests, overdue, Supply.spooled(manifests, new Inflow()), runs);
        } catch (DuetException e) {
            if (e.problem() == Problem.WANTS_ROWS) {
                List<TableName> tables = manifests.stream()
                        .flatMap(version -> version.names().stream())
                        .filter(table -> e.table().orElse(table).equals(table))
                        .distinct()
                        .toList();
                tables.forEach(
                        table -> wantedAsRows.put(table, "site " + standby.name() + " could not load its files"));
                // What a standby cannot load, a restore from an archive may not either.
                roles.primary()
                        .sessions()
                        .run(session -> RequestQueue.add(session, List.of(tables), RequestQueue.UNATTENDED, 0, true));
            }
            throw e;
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
