package duet.operations.restore;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import duet.archive.Archived;
import duet.archive.host.ArchiveLocations;
import duet.archive.host.SideBySide;
import duet.model.DuetException;
import duet.model.Manifest;
import duet.model.Part;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Threads;
import duet.model.Units;
import duet.restore.Reload;
import duet.restore.Restored;
import duet.sites.SchemaCarrier;
import duet.sites.Site;
import duet.transport.Job;
import duet.warehouse.Session;
import duet.warehouse.load.Tending;
import duet.warehouse.schema.DumpPrograms;
import duet.warehouse.schema.SchemaReport;
import duet.warehouse.schema.SchemaSite;
import duet.warehouse.schema.SchemaSync;
import duet.warehouse.schema.SyncOptions;
import duet.warehouse.site.Carried;
import duet.warehouse.site.FollowUps;
import duet.warehouse.site.Ledger;
import duet.warehouse.site.SiteSchema;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Carries out one plan. */
final class RestoreRun {
    private static final Duration LOCK_PATIENCE = Duration.ofMinutes(2);
    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final int ATTEMPTS = 3;

    private final ArchiveLocations archives;
    private final Site site;
    private final RestorePlan plan;
    private final @Nullable SeedAccess seed;
    private final LongConsumer progress;
    private final Reload reload;
    private final Journal journal;
    private final Set<TableName> restored = new TreeSet<>();
    private final Set<TableName> untouched = new TreeSet<>();
    private final Set<TableName> incomplete = new TreeSet<>();
    private final Map<TableName, DuetException> failed = new ConcurrentHashMap<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private final Set<String> access = new LinkedHashSet<>();
    private long bytes;

    RestoreRun(
            ArchiveLocations archives,
            String archive,
            Site site,
            RestorePlan plan,
            @Nullable SeedAccess seed,
            LongConsumer progress) {
        this.seed = seed;
        this.archives = archives;
        this.site = site;
        this.plan = plan;
        this.progress = progress;
        reload = new Reload(site.restore(), archive, plan.site(), plan.isCopy());
        journal = new Journal(site.config().database());
    }

    /** Tables need types and functions, and views and functions need tables, so both are tried while either gets further. */
    RestoreOutcome run() {
        continueVersionNumbers();
        if (plan.seed()) {
            site.sessions().run(SiteSchema::upgrade);
        }
        List<List<Archived>> left = Bundles.of(Lists.transform(plan.steps(), RestorePlan.Step::target));
        boolean resumable = left.size() > 1 && plan.site().isPresent();
        List<SchemaReport.Failure> lacking = applySchema();
        while (!left.isEmpty()) {
            int before = restored.size();
            SideBySide.run(left, bundle -> load(bundle, resumable));
            if (restored.size() == before) {
                break;
            }
            lacking = applySchema();
            left = left.stream().filter(this::mayWorkNow).toList();
        }
        Map<String, String> reasons = new TreeMap<>();
        failed.forEach((table, failure) -> reasons.put(table.toString(), failure.getMessage()));
        lacking.forEach(failure -> reasons.put(failure.object(), failure.reason()));
        if (failed.isEmpty()) {
            journal.finish(restored);
        }
        incomplete.removeAll(restored);
        if (!incomplete.isEmpty()) {
            notes.add("these tables are tied to restored ones, and may lack a foreign key or a parent: "
                    + Units.some(incomplete));
        }
        return new RestoreOutcome(
                List.copyOf(restored), List.copyOf(untouched), reasons, List.copyOf(notes), List.copyOf(access));
    }

    private boolean mayWorkNow(List<Archived> bundle) {
        DuetException failure = failed.get(bundle.get(0).name());
        return failure != null && failure.problem() != Problem.DAMAGED && failure.problem() != Problem.REFUSED;
    }

    /** A primary that was rebuilt would otherwise number its versions below those that a seeded standby holds. */
    private void continueVersionNumbers() {
        if (plan.isOntoPrimary()) {
            plan.steps().stream()
                    .map(step -> step.target().folder().version())
                    .filter(version ->
                            version.epoch() == plan.site().orElseThrow().epoch())
                    .max(Comparator.naturalOrder())
                    .ifPresent(last -> site.sessions().run(session -> Ledger.continueAfter(session, last.sequence())));
        }
    }

    private List<SchemaReport.Failure> applySchema() {
        SchemaReport report = restoreSchema(site, plan, reload::fence, false);
        access.addAll(report.access());
        if (seed != null) {
            seed.align();
        }
        return report.failed();
    }

    static SchemaReport restoreSchema(Site site, RestorePlan plan, Consumer<Session> fence, boolean dryRun) {
        if (plan.schema().isEmpty()) {
            return SchemaReport.EMPTY;
        }
        try (Job job = site.newJob()) {
            DumpPrograms programs = SchemaCarrier.programs(job, site);
            return site.sessions()
                    .call(session -> SchemaSync.run(
                            plan.schema().get(),
                            new SchemaSite(session, programs, site.isHome()),
                            fence,
                            plan.seed() ? SyncOptions.Occasion.SEED : SyncOptions.Occasion.ROUTINE,
                            dryRun));
        }
    }

    private void load(List<Archived> archived, boolean resumable) {
        Stopwatch waited = Stopwatch.createStarted();
        int outages = 0;
        while (true) {
            try {
                List<Archived> bundle = seed == null ? archived : seed.vouchedFor(archived);
                AccessChanges changes = AccessChanges.of(site, bundle, plan.isCopy(), false);
                Restored loaded = attempt(bundle, resumable);
                if (plan.seed()) {
                    site.sessions()
                            .run(session -> Bundles.versionsOf(bundle)
                                    .forEach(version -> Carried.addViews(session, version.views())));
                }
                tend(loaded);
                if (plan.seed()) {
                    site.sessions().run(session -> FollowUps.forgetUntended(session, loaded.toAnalyze()));
                }
                note(bundle, loaded.withNotes(changes.notes()), changes.steps());
                return;
            } catch (DuetException e) {
                if (e.problem() == Problem.UNAVAILABLE) {
                    if (++outages == ATTEMPTS) {
                        throw Problem.UNAVAILABLE.error(e.getMessage() + " Run the same command again to resume.", e);
                    }
                } else if (e.problem() != Problem.BUSY || waited.elapsed().compareTo(LOCK_PATIENCE) > 0) {
                    archived.forEach(table -> failed.put(table.name(), e));
                    return;
                }
                Threads.sleep(PAUSE);
            }
        }
    }

    private Restored attempt(List<Archived> bundle, boolean resumable) {
        List<Manifest> versions = Bundles.versionsOf(bundle);
        ReplacedRows replaced = ReplacedRows.archive(
                archives,
                site,
                plan.archivesReplaced() ? Lists.transform(bundle, Archived::name) : List.of(),
                journal.earlier());
        try (Job job = site.newJob()) {
            return plan.seed()
                    ? reload.seed(job, versions)
                    : reload.replace(
                                    job,
                                    versions,
                                    plan.site().isPresent() ? journal.earlier() : Map.of(),
                                    session -> {
                                        replaced.requireUnchanged(session);
                                        Partitions.requireAsPlanned(session, versions);
                                    },
                                    entries -> {
                                        if (resumable
                                                && bundle.stream()
                                                        .noneMatch(table -> Partitions.isPartial(table.table()))) {
                                            // Should the commit fail, the fingerprints will not match.
                                            journal.add(entries.get());
                                        }
                                    })
                            .withNotes(replaced.notes());
        }
    }

    private void tend(Restored loaded) {
        for (TableName table : loaded.toAnalyze()) {
            try {
                site.sessions().run(session -> {
                    session.limitStatementsTo(site.timeouts().job());
                    Tending.tend(session, table, true, loaded.toVacuum().contains(table));
                });
            } catch (DuetException e) {
                synchronized (this) {
                    notes.add(table + " could not be analyzed: " + e.getMessage());
                }
            }
        }
    }

    private synchronized void note(List<Archived> bundle, Restored loaded, List<String> ofAccess) {
        Set<TableName> filled = Set.copyOf(loaded.toAnalyze());
        for (Archived table : bundle) {
            failed.remove(table.name());
            restored.add(table.name());
            if (table.table().parts().stream().map(Part::table).noneMatch(filled::contains)) {
                untouched.add(table.name());
            }
            bytes += table.bytes();
        }
        notes.addAll(loaded.notes());
        access.addAll(ofAccess);
        incomplete.addAll(loaded.followUps());
        progress.accept(bytes);
    }
}
