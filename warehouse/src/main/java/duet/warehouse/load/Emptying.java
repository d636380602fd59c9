package duet.warehouse.load;

import static java.util.stream.Collectors.joining;

import duet.model.TableName;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.change.Physical;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Takes a stored table's old rows away, and no inheritance child's. */
public final class Emptying {
    private Emptying() {}

    /** TRUNCATE refuses these, or would empty the tables that refer to them. */
    public static Set<Long> referencedByForeignKeys(Session session, Collection<Physical> tables) {
        return tables.isEmpty()
                ? Set.of()
                : Set.copyOf(session.list(
                        """
                select refobjid from pg_depend d
                where refclassid = 'pg_class'::regclass and refobjid = any (?::oid[]) and classid = 'pg_constraint'::regclass
                  and (select confrelid from pg_constraint c where c.oid = d.objid) = refobjid""",
                        row -> row.getLong(1),
                        tables.stream().map(Physical::oid).toList()));
    }

    public static void truncate(Session session, List<TableName> roots, List<Physical> tables) {
        if (tables.isEmpty()) {
            return;
        }
        SearchPath path =
                tables.stream().map(table -> table.reader().path()).reduce(SearchPath.PINNED, SearchPath::then);
        // Readers lock a root before its leaves.
        session.execute("lock " + only(roots.stream().distinct()) + " in access exclusive mode; "
                + path.apply("truncate "
                        + only(tables.stream().map(table -> table.table().name()))));
        LoadSettings.stopWaitingForLocks(session);
    }

    public static void delete(Session session, Physical table) {
        table.reader()
                .path()
                .execute(session, "delete from only " + table.table().name().sql());
    }

    private static String only(Stream<TableName> tables) {
        return tables.map(table -> "only " + table.sql()).collect(joining(", "));
    }
}
