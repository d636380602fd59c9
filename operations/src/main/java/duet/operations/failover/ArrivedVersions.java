package duet.operations.failover;

import static java.util.Comparator.comparing;

import com.google.common.collect.Lists;
import duet.archive.host.Inquiries;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.TableDump;
import duet.model.TableName;
import duet.sites.Attempt;
import duet.sites.Site;
import duet.transport.Job;
import duet.transport.Spooled;
import duet.transport.rpc.Call;
import duet.warehouse.site.Kinship;
import duet.warehouse.site.LedgerEntry;
import duet.warehouse.site.Outstanding;
import duet.warehouse.site.SiteRecord;
import duet.warehouse.site.SiteSchema;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The versions that a standby has not loaded, and that lie whole in its spool or, if it is owed them, in an archive. */
final class ArrivedVersions {
    private static final int ASKED_AT_ONCE = 1000;

    /** An archive may have been lost with the primary. */
    private static final Duration FOR_AN_ARCHIVE = Duration.ofSeconds(4);

    private final Config config;
    private final Site standby;
    private final List<LedgerEntry> entries = new ArrayList<>();
    private final Set<UUID> runs = new HashSet<>();
    private final List<LossReport.Fetched> fetched = new ArrayList<>();
    private final Set<String> access = new LinkedHashSet<>();
    private final Set<String> failures = new LinkedHashSet<>();

    ArrivedVersions(Config config, Site standby) {
        this.config = config;
        this.standby = standby;
    }

    /** Only notes what loading them would do. */
    void preview(Duration limit) {
        eachLot(limit, lot -> {
            access.addAll(AccessPreview.ofVersions(standby, lot.versions()));
            note(lot);
        });
    }

    /** Loads for this long at most. */
    void load(Duration limit) {
        Instant deadline = Instant.now().plus(limit);
        attempt(() -> standby.sessions().run(SiteSchema::upgrade));
        eachLot(limit, lot -> {
            Attempt<List<String>> changes = new Attempt<>(
                    "site " + standby.name(), FOR_AN_ARCHIVE, () -> AccessPreview.ofVersions(standby, lot.versions()));
            access.addAll(changes.value()
                    .orElseGet(() -> List.of("unknown for some of the arrived versions: "
                            + changes.failure().orElse(""))));
            lot.load(standby, deadline, this::note, failures::add);
        });
    }

    /** What they add to the ledger. */
    List<LedgerEntry> entries() {
        return entries;
    }

    /** The runs that they publish. */
    Set<UUID> runs() {
        return runs;
    }

    List<LossReport.Fetched> fetched() {
        return fetched;
    }

    List<String> access() {
        return List.copyOf(access);
    }

    /** Why some are left out. Their tables are then reported as stale. */
    Set<String> failures() {
        return failures;
    }

    private void note(Lot lot) {
        lot.entries().forEach(entry -> {
            entries.add(entry);
            Optional.ofNullable(lot.archive())
                    .ifPresent(archive -> fetched.add(new LossReport.Fetched(entry.table(), entry.version(), archive)));
        });
        lot.runs().forEach(run -> runs.add(run.id()));
    }

    private void eachLot(Duration limit, Consumer<Lot> work) {
        attempt(() -> {
            SiteRecord record = standby.record();
            if (record.role() == SiteRecord.Role.STANDBY) {
                Outstanding note = standby.sessions().call(Outstanding::read);
                attempt(() -> fromSpool(record.epoch(), limit, new Lots(standby, note, null, work)));
                config.archives()
                        .names()
                        .forEach(archive -> attempt(() ->
                                fromArchive(archive, record.epoch(), note, new Lots(standby, note, archive, work))));
            }
        });
    }

    private void fromSpool(long epoch, Duration limit, Lots lots) {
        String coordinator = standby.topology().coordinator();
        try (Job job = new Job(JobId.random(), limit)) {
            Spooled.sealed(job, standby.agents(), coordinator, epoch)
                    .forEach(folder -> Spooled.manifest(job, standby.agents(), coordinator, folder)
                            .ifPresent(lots::add));
        }
        lots.finish();
    }

    private void fromArchive(String archive, long epoch, Outstanding note, Lots lots) {
        Map<TableName, LedgerEntry> ledger =
                LossReport.with(standby.sessions().call(Kinship::ledgerOf), entries.stream());
        List<TableName> stale = LossReport.unmet(note.requests(), ledger).stream()
                .map(Outstanding.Owed::table)
                .distinct()
                .toList();
        Lists.partition(stale, ASKED_AT_ONCE).stream()
                .flatMap(page -> ask(new Inquiries.AskEvidence(archive, page)).tables().stream())
                .filter(held -> held.version().version().epoch() == epoch
                        && Optional.ofNullable(ledger.get(held.table())).stream()
                                .allMatch(entry -> held.version().version().isAfter(entry.version())))
                .map(Inquiries.Held::version)
                .distinct()
                .sorted(comparing(Folder::version))
                .map(version -> ask(new Inquiries.AskManifest(archive, version)))
                .filter(version -> version.wasRequested()
                        && version.tables().stream().noneMatch(table -> isHeld(table, ledger.get(table.name()))))
                .forEachOrdered(lots::add);
        lots.finish();
    }

    /** An archive gets the versions that {@code max_shrink} keeps from the standbys. */
    private boolean isHeld(TableDump table, @Nullable LedgerEntry entry) {
        return entry != null && config.policies().shrinksTooFar(table.name(), entry.rows(), table.rows());
    }

    private <R> R ask(Call<R> question) {
        try (Job job = new Job(JobId.random(), FOR_AN_ARCHIVE)) {
            return job.call(standby.agents(), standby.topology().coordinator(), question);
        }
    }

    private void attempt(Runnable work) {
        try {
            work.run();
        } catch (DuetException e) {
            failures.add(e.getMessage());
        }
    }
}
