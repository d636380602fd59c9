package duet.warehouse.site;

import com.google.common.collect.Collections2;
import duet.model.TableName;
import duet.model.Units;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
import java.util.Collection;
import java.util.Optional;

/** What one transaction that loads some tables takes of a server, or what a server can give it. */
public record RunSize(long locks, long appendOptimized) {
    // A load locks each leaf with its indexes, its toast table and that one's index.
    private static final String OF_TABLES = """
            with recursive tree (id) as (select unnest(?::oid[]) union all select inhrelid from pg_inherits, tree where inhparent = id)
            select count(*) + 2 * count(nullif(reltoastrelid, 0)) + (select count(*) from pg_index where indrelid in (select id from tree)), count(%s)
            from pg_class c where oid in (select id from tree)""";

    private static final String OF_SERVER = """
            select current_setting('max_locks_per_transaction')::bigint
                     * (current_setting('max_connections')::int + current_setting('max_prepared_transactions')::int),
                   (select setting::bigint from pg_settings where name = 'max_appendonly_tables')""";

    /** Its lists of files, of deleted rows and of blocks, and their indexes. */
    private static final int HELPERS = 5;

    public static RunSize of(Session primary, Collection<TableName> tables) {
        return primary.one(
                OF_TABLES.formatted(primary.sql(Phrase.APPEND_OPTIMIZED_HELPERS) + "::text"),
                row -> new RunSize(row.getLong(1) + HELPERS * row.getLong(2), row.getLong(2)),
                Collections2.transform(Located.find(primary, tables).values(), Located::oid));
    }

    public static RunSize allowedBy(Session standby) {
        return standby.one(
                OF_SERVER,
                row -> new RunSize(row.getLong(1), row.getObject(2) == null ? Long.MAX_VALUE : row.getLong(2)));
    }

    /** Says what to change, if this is more than a server allows. */
    public Optional<String> excessOver(RunSize allowed) {
        if (locks > allowed.locks) {
            return Optional.of("it takes " + Units.count(locks, "lock") + ", and the server has "
                    + Units.count(allowed.locks) + ". Raise max_locks_per_transaction");
        }
        return appendOptimized > allowed.appendOptimized
                ? Optional.of("it writes " + Units.count(appendOptimized, "append-optimized table")
                        + ", and the server allows " + Units.count(allowed.appendOptimized)
                        + ". Raise max_appendonly_tables")
                : Optional.empty();
    }

    /** All of a run's versions wait in the standby's spools until it is closed. */
    public static Optional<String> excessOverSpool(long bytes, long capacity) {
        return bytes > capacity
                ? Optional.of("its versions take " + Units.bytes(bytes) + ", and the spools hold "
                        + Units.bytes(capacity) + ". Raise their quota, or free their disks")
                : Optional.empty();
    }
}
