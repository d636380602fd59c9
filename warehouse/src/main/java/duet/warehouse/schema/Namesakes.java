package duet.warehouse.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.shape.AccessRows;
import duet.warehouse.site.Ledger;
import duet.warehouse.site.LedgerEntry;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A grant is for the primary's object. A standby may still have another under that name, which shows more: a view before it was
 * narrowed, or a table before it was dropped and made anew.
 */
final class Namesakes {
    private final SchemaSite primary;
    private final SchemaSite standby;
    private final Supplier<List<TableName>> outdatedViews;

    Namesakes(SchemaSite primary, SchemaSite standby, StandbyWriter writer) {
        this.primary = primary;
        this.standby = standby;
        LiveSchema source = new LiveSchema(primary);
        outdatedViews = Suppliers.memoize(() -> new RelationSync(source, standby, writer)
                .replaceOutdatedQueries().stream()
                        .flatMap(view -> Stream.concat(
                                Stream.of(view), source.viewsOn(view).stream().map(Shape::name)))
                        .toList());
    }

    /** Brings the views up to date if one is among these relations. Returns those that must gain no right yet. */
    Set<TableName> among(List<AccessRows.Row> gaining) {
        Set<TableName> stale = new HashSet<>(replacedTables(
                primary.session(),
                standby.session(),
                gaining.stream()
                        .filter(AccessRows.Row::isTable)
                        .map(AccessRows.Row::name)
                        .toList()));
        if (gaining.stream().anyMatch(row -> row.kind() == 'v')) {
            stale.addAll(outdatedViews.get());
        }
        return stale;
    }

    private static Set<TableName> replacedTables(Session primary, Session standby, List<TableName> tables) {
        if (tables.isEmpty()) {
            return Set.of();
        }
        Map<TableName, Located> found = Located.find(primary, tables);
        Map<TableName, Located> roots =
                Located.find(primary, found.values().stream().map(Located::root).toList());
        long epoch = primary.one("select led_epoch from duet.site", row -> row.getLong(1));
        Set<TableName> replaced = Ledger.newest(standby, roots.keySet()).values().stream()
                .filter(entry -> entry.version().epoch() == epoch
                        && entry.origin()
                                .filter(oid -> oid
                                        != requireNonNull(roots.get(entry.table()))
                                                .oid())
                                .isPresent())
                .map(LedgerEntry::table)
                .collect(toSet());
        return Maps.filterValues(found, table -> replaced.contains(table.root()))
                .keySet();
    }
}
