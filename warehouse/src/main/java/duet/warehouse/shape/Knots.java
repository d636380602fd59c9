package duet.warehouse.shape;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import duet.model.TableName;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Finds tables whose definitions need each other, through rules, policies and the like, so that neither can arrive first. */
public final class Knots {
    // From anything to what it needs, and from a relation to what hangs on it. Foreign keys are left to follow-ups.
    private static final String NEXT = """
            select refclassid, refobjid from unnest(?::oid[], ?::oid[]) o (catalog, id), lateral (
                select refclassid, refobjid from pg_depend where classid = catalog and objid = id
                union all
                select classid, objid from pg_depend
                where refclassid = catalog and refobjid = id and catalog = 'pg_class'::regclass and deptype in ('a', 'i')
                  and (classid <> 'pg_constraint'::regclass or (select contype from pg_constraint where oid = objid) <> 'f')
                offset 0) d
            where refobjid >= 16384""";
    private static final String TABLES =
            "select %s as name from pg_class c where oid = any (?::oid[]) and relkind in ('r', 'p', 'm', 'f')";
    private static final long PG_CLASS = 1259;

    private Knots() {}

    /** These tables of the primary, with all that they need and that need one of them in turn. */
    public static Set<TableName> around(Session primary, Set<TableName> tables) {
        Set<TableName> knot = new TreeSet<>(tables);
        for (TableName other : Sets.difference(neededBy(primary, tables), tables)) {
            if (!Collections.disjoint(neededBy(primary, Set.of(other)), tables)) {
                knot.add(other);
            }
        }
        return knot;
    }

    private static Set<TableName> neededBy(Session session, Set<TableName> tables) {
        Set<List<Long>> seen = new HashSet<>();
        List<List<Long>> frontier = Located.find(session, tables).values().stream()
                .map(table -> List.of(PG_CLASS, table.oid()))
                .toList();
        while (!frontier.isEmpty()) {
            frontier = session
                    .list(
                            NEXT,
                            row -> List.of(row.getLong(1), row.getLong(2)),
                            Lists.transform(frontier, address -> address.get(0)),
                            Lists.transform(frontier, address -> address.get(1)))
                    .stream()
                    .filter(seen::add)
                    .toList();
        }
        return Set.copyOf(session.list(
                TABLES.formatted(Catalog.nameOf(session.sql(Phrase.ROOT_OF, "c.oid"))),
                row -> Catalog.name(row, "name").orElseThrow(),
                seen.stream()
                        .filter(address -> address.get(0) == PG_CLASS)
                        .map(address -> address.get(1))
                        .toList()));
    }
}
