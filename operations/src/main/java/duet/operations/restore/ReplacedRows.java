package duet.operations.restore;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import duet.archive.host.ArchiveLocations;
import duet.model.DuetException;
import duet.model.Manifest;
import duet.model.Part;
import duet.model.Problem;
import duet.model.TableDump;
import duet.model.TableName;
import duet.model.Units;
import duet.model.shape.StoredTable;
import duet.sites.Site;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.change.Fingerprints;
import duet.warehouse.change.Physical;
import duet.warehouse.shape.ShapeReader;
import duet.warehouse.site.LedgerEntry;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows that one transaction of a restore is about to replace on the primary, as they were archived. */
final class ReplacedRows {
    private final List<Manifest> versions;

    private ReplacedRows(List<Manifest> versions) {
        this.versions = versions;
    }

    /** Passes over the tables that are still as an interrupted restore left them. */
    static ReplacedRows archive(
            ArchiveLocations archives, Site site, List<TableName> names, Map<TableName, LedgerEntry> earlier) {
        List<TableName> tables = names.isEmpty()
                ? List.of()
                : site.sessions().call(session -> {
                    Map<TableName, Located> found = Located.find(session, names);
                    return found.values().stream()
                            .map(Located::root)
                            .distinct()
                            .filter(table -> !isAsLeft(session, table, earlier.get(table)))
                            .toList();
                });
        try {
            return new ReplacedRows(
                    tables.isEmpty()
                            ? List.of()
                            : Rescue.file(archives, site, tables, List.of(Manifest.BEFORE_RESTORE)));
        } catch (DuetException e) {
            throw e.problem()
                    .error(
                            "the rows to be replaced could not be archived: " + e.getMessage()
                                    + ". To lose them, give --no-archive",
                            e.getCause());
        }
    }

    /** In the restore's transaction: keeps writers out, and throws if one has got in since the rows were archived. */
    void requireUnchanged(Session session) {
        List<TableDump> tables =
                versions.stream().flatMap(version -> version.tables().stream()).toList();
        if (tables.isEmpty()) {
            return;
        }
        Located.lock(session, Located.find(session, Lists.transform(tables, TableDump::name)), "exclusive mode");
        for (TableDump table : tables) {
            if (!fingerprints(session, table.name())
                    .equals(known(table.parts().stream().map(Part::fingerprint)))) {
                throw Problem.BUSY.error(table.name(), "it is being written to");
            }
        }
    }

    List<String> notes() {
        return versions.stream()
                .map(version -> "the " + Units.count(version.rows(), "row") + " that "
                        + version.names().get(0) + " had can be restored with --at "
                        + version.source().snapshotAt())
                .toList();
    }

    private static boolean isAsLeft(Session session, TableName table, @Nullable LedgerEntry entry) {
        if (entry == null || !entry.isEvidence()) {
            return false;
        }
        session.beginRepeatableRead();
        Set<String> now = fingerprints(session, table);
        session.rollback();
        return now.equals(known(entry.parts().stream().map(LedgerEntry.Loaded::local)));
    }

    private static Set<String> fingerprints(Session session, TableName table) {
        List<StoredTable> parts = ShapeReader.read(session, List.of(table)).stream()
                .flatMap(shape -> shape.storedTables().stream())
                .toList();
        Collection<Physical> stored = Physical.read(session, parts).values();
        session.allowTimeFor(Physical.bytes(stored));
        return Set.copyOf(Fingerprints.of(session, stored).values());
    }

    private static Set<String> known(Stream<@Nullable String> fingerprints) {
        return fingerprints.filter(Objects::nonNull).collect(toSet());
    }
}
