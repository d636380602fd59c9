package duet.operations.failover;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import duet.model.Manifest;
import duet.model.Run;
import duet.model.TableName;
import duet.sites.Site;
import duet.warehouse.site.Kinship;
import duet.warehouse.site.LedgerEntry;
import duet.warehouse.site.Outstanding;
import duet.warehouse.site.PublishedRuns;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sorts versions, as they are found, into lots. Those of a run wait for the end, and then go only if it is closed and all there. */
final class Lots {
    private static final int AT_ONCE = 50;
    private static final int PARTS_AT_ONCE = 500;

    private final Site standby;
    private final Outstanding note;
    private final @Nullable String archive;
    private final Consumer<Lot> work;
    private final List<Manifest> page = new ArrayList<>();
    private final List<Manifest> ofRuns = new ArrayList<>();

    Lots(Site standby, Outstanding note, @Nullable String archive, Consumer<Lot> work) {
        this.standby = standby;
        this.note = note;
        this.archive = archive;
        this.work = work;
    }

    /** Oldest first. */
    void add(Manifest version) {
        page.add(version);
        if (page.size() == AT_ONCE
                || page.stream()
                                .flatMap(one -> one.tables().stream())
                                .mapToLong(table -> table.parts().size())
                                .sum()
                        >= PARTS_AT_ONCE) {
            endPage();
        }
    }

    void finish() {
        endPage();
        if (ofRuns.isEmpty()) {
            return;
        }
        Set<UUID> published = publishedAmong(ofRuns);
        Map<TableName, LedgerEntry> ledger = standby.sessions().call(Kinship::ledgerOf);
        Set<Run> whole = note.watch().runs().stream()
                .filter(run -> run.closedAt() != null && !published.contains(run.id()))
                .collect(toCollection(HashSet::new));
        Lot lot;
        do {
            Set<UUID> allowed =
                    Sets.union(published, whole.stream().map(Run::id).collect(toSet()));
            lot = new Lot(
                    ofRuns.stream()
                            .filter(version -> allowed.containsAll(version.runs()))
                            .toList(),
                    Set.copyOf(whole),
                    archive);
        } while (whole.removeAll(incomplete(lot, ledger)));
        if (!lot.versions().isEmpty()) {
            work.accept(lot);
        }
    }

    private Set<Run> incomplete(Lot lot, Map<TableName, LedgerEntry> ledger) {
        Set<String> lacking = Set.copyOf(
                LossReport.runsOf(LossReport.unmet(note.requests(), LossReport.with(ledger, lot.entries()))));
        return Set.copyOf(Sets.filter(lot.runs(), run -> lacking.contains(run.name())));
    }

    private void endPage() {
        List<Manifest> wanted = page.isEmpty()
                ? List.of()
                : standby.restore().wanted(List.copyOf(page)).versions();
        page.clear();
        Set<UUID> published = publishedAmong(wanted);
        Map<Boolean, List<Manifest>> free =
                wanted.stream().collect(partitioningBy(version -> published.containsAll(version.runs())));
        ofRuns.addAll(requireNonNull(free.get(false)));
        Optional.ofNullable(free.get(true))
                .filter(some -> !some.isEmpty())
                .ifPresent(some -> work.accept(new Lot(some, Set.of(), archive)));
    }

    private Set<UUID> publishedAmong(List<Manifest> versions) {
        List<UUID> runs = versions.stream()
                .flatMap(version -> version.runs().stream())
                .distinct()
                .toList();
        return standby.sessions().call(session -> PublishedRuns.among(session, runs));
    }
}
