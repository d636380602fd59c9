package duet.warehouse.load;

import static java.util.stream.Collectors.joining;

import duet.model.TableName;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.change.Physical;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Takes a stored table's old rows away, and no inheritance child's. */
public final class Emptying {
    private Emptying() {}

    /** TRUNCATE refuses these, or would empty the tables that refer to them. It asks along with the next statement. */
    public static Supplier<List<Long>> referencedByForeignKeys(Session session, List<StoredTable> tables) {
        return session.later(
                """
   select refobjid from pg_depend d
   where refclassid = 'pg_class'::regclass and refobjid = any (?::text[]::regclass[]::oid[]) and classid = 'pg_constraint'::regclass
       and (select confrelid from pg_constraint c where c.oid = d.objid) = refobjid""",
                row -> row.getLong(1),
                tables.stream()
                        .filter(table -> table.storage() != Storage.LARGE_OBJECTS)
                        .map(table -> table.name().sql())
                        .toList());
    }

    public static void truncate(Session session, List<TableName> roots, List<Physical> tables) {
        if (tables.isEmpty()) {
            return;
        }
        SearchPath path =
                tables.stream().map(table -> table.reader().path()).reduce(SearchPath.PINNED, SearchPath::then);
        // Readers lock a root before its leaves.
        session.defer("lock " + only(roots.stream().distinct()) + " in access exclusive mode");
        path.defer(
                session,
                "truncate " + only(tables.stream().map(table -> table.table().name())));
        LoadSettings.stopWaitingForLocks(session);
    }

    public static void delete(Session session, Physical table) {
        table.reader()
                .path()
                .defer(session, "delete from only " + table.table().name().sql());
    }

    private static String only(Stream<TableName> tables) {
        return tables.map(table -> "only " + table.sql()).collect(joining(", "));
    }
}
