package duet.sites.compare;

import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import duet.archive.host.IndexEntry;
import duet.archive.host.Inquiries;
import duet.config.TablePatterns;
import duet.model.TableName;
import duet.model.Units;
import duet.sites.Roles;
import duet.sites.Site;
import duet.transport.Job;
import duet.warehouse.Located;
import duet.warehouse.UserTables;
import duet.warehouse.site.Holding;
import duet.warehouse.site.RequestQueue;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one archive lacks of what the sites' ledgers know, and no request is going to bring.
 *
 * @param toDrop tables that the primary has dropped or renamed, and that the archive would still restore
 * @param undecided tables that have a request in the queue
 */
public record ArchiveGaps(String archive, Set<TableName> toCopy, Set<TableName> toDrop, Set<TableName> undecided) {
    private static final int PAGE = 500;

    /** Against every ledger. It also finds the primary's tables that the archive never had. */
    public static ArchiveGaps ofAll(Roles roles, String archive, TablePatterns protectedTables) {
        List<Holding> known = new ArrayList<>(roles.primary().sessions().call(Holding::all));
        roles.standbys().forEach(standby -> known.addAll(standby.sessions().call(Holding::all)));
        roles.primary().sessions().call(UserTables::list).stream()
                .filter(protectedTables::matches)
                .forEach(table -> known.add(new Holding(table, 0, Instant.MIN, Holding.Kind.LOADED)));
        return of(roles, archive, known);
    }

    public static ArchiveGaps of(Roles roles, String archive, List<Holding> known) {
        ArchiveGaps gaps = new ArchiveGaps(archive, new TreeSet<>(), new TreeSet<>(), new TreeSet<>());
        if (known.isEmpty()) {
            return gaps;
        }
        Site primary = roles.primary();
        // After the ledgers and before the index: a request leaves the queue only once it is archived.
        Set<String> queued = primary.sessions().call(session -> RequestQueue.boundFor(session, archive));
        ListMultimap<TableName, Holding> byTable = Multimaps.index(known, Holding::table);
        for (List<TableName> page : Iterables.partition(byTable.keySet(), PAGE)) {
            Map<String, IndexEntry> archived = newest(primary, archive, page);
            Map<TableName, Located> present = primary.sessions().call(session -> Located.find(session, page));
            for (TableName table : page) {
                IndexEntry entry = archived.get(IndexEntry.hashOf(table));
                Located located = present.get(table);
                if (queued.contains(table.toString())) {
                    gaps.undecided.add(table);
                } else if (located == null) {
                    if (byTable.get(table).stream().anyMatch(held -> lacksDrop(entry, held, roles.epoch()))) {
                        gaps.toDrop.add(table);
                    }
                } else if (located.root().equals(table)
                        && byTable.get(table).stream().anyMatch(held -> lacksRows(entry, held, roles.epoch()))) {
                    gaps.toCopy.add(table);
                }
            }
        }
        return gaps;
    }

    /** Leaves out tables that are to be copied everywhere anyway. */
    public ArchiveGaps besides(List<Finding> findings) {
        Set<TableName> rest = new TreeSet<>(toCopy);
        findings.stream().filter(Finding::needsCopy).forEach(finding -> rest.remove(finding.table()));
        return new ArchiveGaps(archive, rest, toDrop, undecided);
    }

    /** As requests for this archive alone, so that no standby copies anything again. */
    public void enqueue(Site primary) {
        if (size() > 0) {
            primary.sessions().run(session -> RequestQueue.addForArchive(session, archive, toCopy, toDrop));
        }
    }

    public int size() {
        return toCopy.size() + toDrop.size();
    }

    public String describe() {
        return "archive " + archive + " lacks "
                + Units.some(Stream.concat(
                                toCopy.stream().map(TableName::toString),
                                toDrop.stream().map(table -> "the drop of " + table))
                        .toList());
    }

    /** A drop does not count if an earlier primary made it, or if a renamed table has taken the name since. */
    private static boolean lacksRows(@Nullable IndexEntry entry, Holding held, long epoch) {
        return held.kind() != Holding.Kind.DROPPED
                && (entry == null
                        || entry.snapshotAt().isBefore(held.snapshotAt())
                        || (entry.dropped()
                                && (entry.version().version().epoch() < epoch
                                        || (held.kind() == Holding.Kind.INHERITED && held.epoch() == epoch))));
    }

    /** What a ledger of an earlier epoch says is no news of a table that was archived since. */
    private static boolean lacksDrop(@Nullable IndexEntry entry, Holding held, long epoch) {
        return held.kind() == Holding.Kind.DROPPED
                && entry != null
                && !entry.dropped()
                && (held.epoch() == epoch || !entry.snapshotAt().isAfter(held.snapshotAt()));
    }

    private static Map<String, IndexEntry> newest(Site primary, String archive, List<TableName> tables) {
        try (Job job = primary.newJob()) {
            return Maps.uniqueIndex(
                    job.call(
                                    primary.agents(),
                                    primary.topology().coordinator(),
                                    new Inquiries.AskNewest(archive, tables))
                            .entries(),
                    IndexEntry::table);
        }
    }
}
