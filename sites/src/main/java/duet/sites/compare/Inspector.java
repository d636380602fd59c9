package duet.sites.compare;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import duet.backup.Backup;
import duet.model.DuetException;
import duet.model.Json;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Threads;
import duet.model.shape.Shape;
import duet.sites.Site;
import duet.warehouse.Courtesy;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.change.CatalogRows;
import duet.warehouse.change.Compaction;
import duet.warehouse.change.Fingerprints;
import duet.warehouse.change.RowHash;
import duet.warehouse.change.Snapshot;
import duet.warehouse.shape.ShapeComparison;
import duet.warehouse.site.Ledger;
import duet.warehouse.site.LedgerEntry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads tables on one site as a dump would see them, holding few locks for long and never waiting for one. */
final class Inspector {
    private static final int TRIES = 5;

    private final Site site;
    private final Consumer<Session> beforeLocking;
    private final Depth depth;
    private final Map<TableName, Shape> wanted;
    private final Map<TableName, Inspected> inspected = new HashMap<>();
    private final Map<TableName, String> unreadable = new HashMap<>();

    /** How closely it looks. */
    enum Depth {
        /** At the primary's fingerprints, giving way to ETL. */
        GLANCE,
        FINGERPRINTS,
        ROWS
    }

    /**
     * One table.
     *
     * @param fingerprints one for each part, empty where there is none
     * @param catalog its {@link CatalogRows}, if its rows were hashed
     * @param agrees whether its definition is the wanted one, if there is one
     */
    record Inspected(
            Shape shape,
            List<String> fingerprints,
            Map<TableName, RowHash> hashes,
            SortedMap<String, String> catalog,
            @Nullable LedgerEntry ledger,
            boolean agrees) {
        /** Changes with the definition and, where there are fingerprints, with the rows. */
        String stamp() {
            return Json.digest(List.of(shape.definition(), fingerprints));
        }
    }

    /** A standby is inspected with the primary's shapes as {@code wanted}. */
    Inspector(
            Site site,
            Depth depth,
            Map<TableName, Shape> wanted,
            List<TableName> tables,
            Consumer<Session> beforeLocking) {
        this.site = site;
        this.beforeLocking = beforeLocking;
        this.depth = depth;
        this.wanted = wanted;
        inspect(tables, TRIES);
    }

    Map<TableName, Inspected> inspected() {
        return inspected;
    }

    Optional<String> whyUnreadable(TableName table) {
        return Optional.ofNullable(unreadable.get(table));
    }

    private void inspect(List<TableName> tables, int tries) {
        try {
            if (tables.isEmpty()
                    || site.sessions()
                            .call(session -> depth == Depth.GLANCE
                                    ? Courtesy.during(site.sessions(), session, () -> inspectTogether(session, tables))
                                    : inspectTogether(session, tables))) {
                return;
            }
        } catch (DuetException e) {
            if (e.problem() == Problem.UNAVAILABLE) {
                throw e;
            }
            if (tables.size() == 1) {
                unreadable.put(tables.get(0), e.getMessage());
                if (e.problem() == Problem.BUSY && tries > 1) {
                    Threads.sleep(Duration.ofMillis(200));
                    inspect(tables, tries - 1);
                }
                return;
            }
        }
        Lists.partition(tables, (tables.size() + 1) / 2).forEach(half -> inspect(half, tries));
    }

    /** False if they are too large to hold each other's locks. */
    private boolean inspectTogether(Session session, List<TableName> tables) {
        beforeLocking.accept(session);
        boolean hashRows = depth == Depth.ROWS;
        Map<TableName, Located> roots = Maps.filterEntries(
                Located.find(session, tables),
                entry -> entry.getKey().equals(entry.getValue().root()));
        Snapshot snapshot = depth == Depth.GLANCE ? Snapshot.glance(session, roots) : Snapshot.take(session, roots);
        boolean fits = tables.size() == 1 || snapshot.bytes() <= Backup.BATCH_BYTES;
        if (fits) {
            session.allowTimeFor(snapshot.bytes());
            Map<TableName, String> fingerprints =
                    Fingerprints.of(session, snapshot.stored().values());
            Map<TableName, LedgerEntry> ledger = Ledger.newest(session, tables);
            if (!wanted.isEmpty()) {
                fingerprints.putAll(
                        Compaction.earlierFingerprints(session, snapshot.stored(), fingerprints, ledger.values()));
            }
            Map<TableName, SortedMap<String, String>> catalog =
                    hashRows ? CatalogRows.of(session, snapshot.shapes().values()) : Map.of();
            ShapeComparison comparison = new ShapeComparison(session);
            snapshot.shapes()
                    .forEach((name, shape) -> inspected.put(
                            name,
                            new Inspected(
                                    shape,
                                    shape.storedTables().stream()
                                            .map(part -> fingerprints.getOrDefault(part.name(), ""))
                                            .toList(),
                                    hashRows
                                            ? snapshot.partsOf(name).stream()
                                                    .collect(toMap(
                                                            part -> part.table().name(),
                                                            part -> RowHash.of(session, part)))
                                            : Map.of(),
                                    catalog.getOrDefault(name, new TreeMap<>()),
                                    ledger.get(name),
                                    wanted.containsKey(name) && comparison.agree(shape, wanted.get(name)))));
            tables.forEach(unreadable::remove);
        }
        session.rollback();
        return fits;
    }
}
