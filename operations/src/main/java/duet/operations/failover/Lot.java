package duet.operations.failover;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import duet.formats.Inflow;
import duet.formats.Supply;
import duet.model.DuetException;
import duet.model.JobId;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.Run;
import duet.model.Threads;
import duet.sites.Site;
import duet.transport.Job;
import duet.warehouse.site.LedgerEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Versions that a failover loads in one go.
 *
 * @param runs those that they publish. If there are any, the versions cannot be loaded apart
 * @param archive where their chunks are, unless in the spool
 */
record Lot(List<Manifest> versions, Set<Run> runs, @Nullable String archive) {
    /** What loading them adds to the ledger, as far as a loss report needs it. */
    Stream<LedgerEntry> entries() {
        return versions.stream()
                .flatMap(version -> version.names().stream()
                        .map(table -> new LedgerEntry(
                                table, version.version(), version.source().snapshotAt(), false, 0, "", List.of())));
    }

    /** Tells why some were not loaded. One version that cannot be must not keep the others out. Readers in the way are ended. */
    void load(Site standby, Instant deadline, Consumer<Lot> loaded, Consumer<String> failures) {
        String failure = "the time for loading was over";
        for (int tries = 0; tries < 2 && Instant.now().isBefore(deadline); ) {
            try (Job job = new Job(JobId.random(), Duration.between(Instant.now(), deadline))) {
                standby.restore()
                        .apply(
                                job,
                                versions,
                                entries().map(LedgerEntry::table).collect(toSet()),
                                archive == null ? Supply.spooled(versions, new Inflow()) : Supply.from(archive),
                                Maps.toMap(runs, run -> true));
                loaded.accept(this);
                return;
            } catch (DuetException e) {
                if (versions.size() > 1 && runs.isEmpty()) {
                    Lists.partition(versions, (versions.size() + 1) / 2)
                            .forEach(half -> new Lot(half, runs, archive).load(standby, deadline, loaded, failures));
                    return;
                }
                failure = e.getMessage();
                tries += e.problem() == Problem.BUSY ? 0 : 1;
                Threads.sleep(Duration.ofMillis(100));
            }
        }
        failures.accept(failure);
    }
}
