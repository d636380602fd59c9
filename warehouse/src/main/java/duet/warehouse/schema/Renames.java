package duet.warehouse.schema;

import static java.util.Comparator.comparing;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import duet.model.Sql;
import duet.model.TableName;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.shape.Relocation;
import duet.warehouse.site.Ledger;
import duet.warehouse.site.LedgerEntry;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Finds the primary's tables that a standby holds under a former name. */
public final class Renames {
    private Renames() {}

    /** Of these tables, which the primary lacks, the new names that are free on the standby and that it takes. */
    public static Map<TableName, TableName> of(
            Session primary, Session standby, Collection<LedgerEntry> absent, Predicate<TableName> takes) {
        Map<TableName, TableName> renames = successors(primary, absent);
        // If a table was delivered under several names, the latest has its newest rows.
        Set<TableName> claimed = new HashSet<>();
        for (LedgerEntry entry : absent.stream()
                .sorted(comparing(LedgerEntry::version).reversed())
                .toList()) {
            TableName name = renames.get(entry.table());
            if (name != null && !claimed.add(name)) {
                renames.remove(entry.table());
            }
        }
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

    /** What the primary now calls each of these tables that it still has, whether or not the standby can follow. */
    static Map<TableName, TableName> successors(Session primary, Collection<LedgerEntry> absent) {
        long epoch = primary.one("select led_epoch from duet.site", row -> row.getLong(1));
        SetMultimap<Long, TableName> byOrigin = HashMultimap.create();
        absent.stream()
                .filter(entry -> entry.version().epoch() == epoch)
                .forEach(entry -> entry.origin().ifPresent(oid -> byOrigin.put(oid, entry.table())));
        Map<TableName, TableName> successors = new HashMap<>();
        primary.forEach(
                "select c.oid, nspname, relname from pg_class c join pg_namespace n on n.oid = relnamespace where c.oid = any (?::oid[])",
                row -> {
                    TableName now = new TableName(row.getString(2), row.getString(3));
                    byOrigin.get(row.getLong(1)).forEach(former -> successors.put(former, now));
                },
                byOrigin.keySet());
        return successors;
    }
}
