package duet.operations.failover;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.Threads;
import duet.sites.Site;
import duet.transport.Job;
import duet.transport.Spooled;
import duet.warehouse.site.LedgerEntry;
import duet.warehouse.site.SiteRecord;
import duet.warehouse.site.SiteSchema;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The versions that lie whole in a standby's spool, and that it has not loaded. */
final class ArrivedVersions {
    private static final int AT_ONCE = 50;
    private static final int PARTS_AT_ONCE = 500;

    private final Site standby;

    ArrivedVersions(Site standby) {
        this.standby = standby;
    }

    /** The entries that loading them would add to the ledger, as far as a loss report needs them. */
    List<LedgerEntry> entries(Duration limit) {
        List<LedgerEntry> entries = new ArrayList<>();
        eachPage(
                limit,
                page -> page.forEach(version -> version.names()
                        .forEach(table -> entries.add(new LedgerEntry(
                                table, version.version(), version.source().snapshotAt(), false, 0, "", List.of())))));
        return entries;
    }

    List<String> access(Duration limit) {
        Set<String> changes = new LinkedHashSet<>();
        eachPage(limit, page -> changes.addAll(AccessPreview.ofVersions(standby, page)));
        return List.copyOf(changes);
    }

    /** Oldest first. A version that cannot be read is left out, and its table is then reported as stale. */
    private void eachPage(Duration limit, Consumer<List<Manifest>> work) {
        SiteRecord record = standby.record();
        if (record.role() != SiteRecord.Role.STANDBY) {
            return;
        }
        String coordinator = standby.topology().coordinator();
        try (Job job = new Job(JobId.random(), limit)) {
            Iterator<Folder> sealed = Spooled.sealed(job, standby.agents(), coordinator, record.epoch())
                    .iterator();
            while (sealed.hasNext()) {
                List<Manifest> page = new ArrayList<>();
                while (sealed.hasNext()
                        && page.size() < AT_ONCE
                        && page.stream()
                                        .flatMap(version -> version.tables().stream())
                                        .mapToLong(table -> table.parts().size())
                                        .sum()
                                < PARTS_AT_ONCE) {
                    Spooled.manifest(job, standby.agents(), coordinator, sealed.next())
                            .ifPresent(page::add);
                }
                Optional.of(standby.restore().wanted(page).versions())
                        .filter(wanted -> !wanted.isEmpty())
                        .ifPresent(work);
            }
        }
    }

    /** Loads for this long at most. Returns why some were not loaded. */
    List<String> apply(Duration limit) {
        Instant deadline = Instant.now().plus(limit);
        List<String> failures = new ArrayList<>();
        try {
            standby.sessions().run(SiteSchema::upgrade);
            eachPage(limit, versions -> apply(versions, deadline, failures));
        } catch (DuetException e) {
            failures.add(e.getMessage());
        }
        return failures.stream().distinct().toList();
    }

    /** One version that cannot be loaded must not keep the others out. Readers in the way are ended. */
    private void apply(List<Manifest> versions, Instant deadline, List<String> failures) {
        String failure = "the time for loading was over";
        for (int tries = 0; tries < 2 && Instant.now().isBefore(deadline); ) {
            try (Job job = new Job(JobId.random(), Duration.between(Instant.now(), deadline))) {
                standby.restore()
                        .apply(
                                job,
                                versions,
                                versions.stream()
                                        .flatMap(version -> version.names().stream())
                                        .collect(toSet()));
                return;
            } catch (DuetException e) {
                if (versions.size() > 1) {
                    Lists.partition(versions, (versions.size() + 1) / 2)
                            .forEach(half -> apply(half, deadline, failures));
                    return;
                }
                failure = e.getMessage();
                tries += e.problem() == Problem.BUSY ? 0 : 1;
                Threads.sleep(Duration.ofMillis(100));
            }
        }
        failures.add(failure);
    }
}
