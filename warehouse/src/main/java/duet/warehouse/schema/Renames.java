package duet.warehouse.schema;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import duet.model.Sql;
import duet.model.TableName;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.shape.Relocation;
import duet.warehouse.site.Ledger;
import duet.warehouse.site.LedgerEntry;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;

/** Finds the primary's tables that a standby holds under a former name. */
public final class Renames {
    private Renames() {}

    /** Of these tables, which the primary lacks, the new names that are free on the standby and that it takes. */
    public static Map<TableName, TableName> of(
            Session primary, Session standby, Collection<LedgerEntry> absent, Predicate<TableName> takes) {
        long epoch = primary.one("select led_epoch from duet.site", row -> row.getLong(1));
        Map<Long, LedgerEntry> byOrigin = new HashMap<>();
        // If a table was delivered under several names, the latest has its newest rows.
        absent.stream()
                .filter(entry -> entry.version().epoch() == epoch)
                .forEach(entry -> entry.origin()
                        .ifPresent(oid ->
                                byOrigin.merge(oid, entry, BinaryOperator.maxBy(comparing(LedgerEntry::version)))));
        Map<TableName, TableName> renames = presentNames(primary, byOrigin);
        Map<TableName, Located> there = Located.find(primary, renames.values());
        Set<TableName> taken = Located.find(standby, renames.values()).keySet();
        renames.values()
                .removeIf(name -> taken.contains(name)
                        || !takes.test(name)
                        || !Located.rootOf(name, there).equals(name));
        return renames;
    }

    /**
     * Takes back the renames that a former primary made too late for its successor to follow, so that no table exists twice.
     * Returns the names that they have again, by those that they had.
     */
    public static Map<TableName, TableName> takeBack(
            Session former, Session successor, List<TableName> lacking, boolean dryRun) {
        Map<TableName, TableName> back = new TreeMap<>();
        of(former, successor, Ledger.newest(successor, lacking).values(), table -> true)
                .forEach((old, now) -> back.put(now, old));
        if (!dryRun) {
            back.forEach((now, old) -> {
                former.begin();
                former.execute("set local session_replication_role = replica; create schema if not exists "
                        + Sql.identifier(old.schema()));
                new Relocation(former, now)
                        .rename(
                                old,
                                partition -> !Located.find(successor, List.of(partition))
                                        .isEmpty());
                former.commit();
            });
        }
        return back;
    }

    private static Map<TableName, TableName> presentNames(Session primary, Map<Long, LedgerEntry> byOrigin) {
        Map<TableName, TableName> renames = new HashMap<>();
        primary.forEach(
                "select c.oid, nspname, relname from pg_class c join pg_namespace n on n.oid = relnamespace where c.oid = any (?::oid[])",
                row -> renames.put(
                        requireNonNull(byOrigin.get(row.getLong(1))).table(),
                        new TableName(row.getString(2), row.getString(3))),
                byOrigin.keySet());
        return renames;
    }
}
