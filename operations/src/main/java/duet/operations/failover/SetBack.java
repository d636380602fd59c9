package duet.operations.failover;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import duet.archive.Archived;
import duet.archive.Moment;
import duet.archive.host.Archive;
import duet.archive.host.RestorePoint;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.Evidence;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.operations.restore.ArchiveRestore;
import duet.operations.restore.RestoreOrder;
import duet.sites.Site;
import duet.warehouse.site.Kinship;
import duet.warehouse.site.LedgerEntry;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to bring a site back to a restore point.
 *
 * @param toRestore the tables that it holds otherwise than the point has them
 * @param later those that it has and the point has not. They stay
 * @param notes how the point falls short, if it does
 */
public record SetBack(
        String archive,
        String point,
        Instant at,
        List<TableName> toRestore,
        List<TableName> later,
        List<String> notes) {
    /** From the first archive that has the point and all its chunks. It changes nothing. */
    static SetBack plan(Config config, Site site, String name) {
        DuetException failure = Problem.USAGE.error("the configuration has no archives");
        for (String archive : config.archives().names()) {
            try {
                new ArchiveRestore(config.archives(), archive, site).requireOwnArchive();
                return Archive.read(
                        config.archives().get(archive), open -> plan(archive, Moment.ofPoint(open, name), site));
            } catch (DuetException e) {
                failure = e;
            }
        }
        throw failure;
    }

    private static SetBack plan(String archive, Moment moment, Site site) throws IOException {
        RestorePoint point = moment.point().orElseThrow();
        Map<TableName, LedgerEntry> ledger =
                Maps.filterValues(site.sessions().call(Kinship::ledgerOf), entry -> !entry.dropped());
        List<Archived> moved =
                moment.tables(table -> site.config().tables().matches(table) || ledger.containsKey(table)).stream()
                        .filter(table -> !holds(ledger.get(table.name()), table))
                        .toList();
        moment.requireChunks(moved);
        return new SetBack(
                archive,
                point.name(),
                point.at(),
                Lists.transform(moved, Archived::name),
                ledger.keySet().stream()
                        .filter(table -> !point.tables().containsKey(table.toString()))
                        .sorted()
                        .toList(),
                point.caveat().stream().toList());
    }

    private static boolean holds(@Nullable LedgerEntry entry, Archived table) {
        return entry != null
                && (entry.snapshotAt().equals(table.snapshotAt())
                        || entry.ofSource().provesSameAs(Evidence.of(table.table())));
    }

    /** The site is the primary by now, so the rows that this replaces are archived, and the other destinations follow. */
    void run(Config config, Site primary) {
        if (!toRestore.isEmpty()) {
            ArchiveRestore restore = new ArchiveRestore(config.archives(), archive, primary);
            Map<String, String> failed = restore.run(
                            restore.plan(new RestoreOrder(toRestore, null, Instant.MAX, point, null, false, true)),
                            null,
                            bytes -> {})
                    .failed();
            if (!failed.isEmpty()) {
                throw Problem.FAILED.error("site " + primary.name() + " is the primary, but not yet at restore point "
                        + point + ": " + Units.some(Set.copyOf(failed.values())) + ". Repeat the command");
            }
        }
    }
}
