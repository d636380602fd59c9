package duet.warehouse.schema;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import duet.model.TableName;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.site.LedgerEntry;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;

/** Finds the primary's tables that a standby holds under a former name. */
public final class Renames {
    private Renames() {}

    /** Of these tables, which the primary lacks, the new names that are free on the standby and that it takes. */
    public static Map<TableName, TableName> of(
            Session primary, Session standby, Collection<LedgerEntry> absent, Predicate<TableName> takes) {
        long epoch = primary.one("select epoch from duet.site", row -> row.getLong(1));
        Map<Long, LedgerEntry> byOrigin = new HashMap<>();
        // If a table was delivered under several names, the latest has its newest rows.
        absent.stream()
                .filter(entry -> entry.version().epoch() == epoch)
                .forEach(entry -> entry.origin()
                        .ifPresent(oid ->
                                byOrigin.merge(oid, entry, BinaryOperator.maxBy(comparing(LedgerEntry::version)))));
        Map<TableName, TableName> renames = new HashMap<>();
        primary.forEach(
                "select c.oid, nspname, relname from pg_class c join pg_namespace n on n.oid = relnamespace where c.oid = any (?::oid[])",
                row -> renames.put(
                        requireNonNull(byOrigin.get(row.getLong(1))).table(),
                        new TableName(row.getString(2), row.getString(3))),
                byOrigin.keySet());
        Map<TableName, Located> there = Located.find(primary, renames.values());
        Set<TableName> taken = Located.find(standby, renames.values()).keySet();
        renames.values()
                .removeIf(name -> taken.contains(name)
                        || !takes.test(name)
                        || !Located.rootOf(name, there).equals(name));
        return renames;
    }
}
