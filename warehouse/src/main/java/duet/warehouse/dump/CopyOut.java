package duet.warehouse.dump;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.warehouse.CopySql;
import duet.warehouse.Session;
import duet.warehouse.change.Physical;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A COPY of a stored table's rows to a program or a file.
 *
 * @param query what takes the table's place, if anything
 * @param scope which rows it reads, and where it writes them
 */
public record CopyOut(
        TableName root, Physical source, @Nullable String query, String place, Scope scope, boolean binary) {
    /** The ways of a COPY. */
    public enum Scope {
        THROUGH_COORDINATOR,
        ON_SEGMENTS,
        /** Through the coordinator, with the deleted rows that an append-optimized table's files still have. */
        WITH_DELETED
    }

    /** Runs them with few round trips, and returns how many rows each table gave. */
    public static Map<TableName, Long> run(Session session, List<CopyOut> copies) {
        Iterator<Long> counts;
        try {
            counts = session.executeAll(copies.stream()
                            .flatMap(copy -> copy.statements(session))
                            .toList())
                    .iterator();
        } catch (DuetException e) {
            throw (e.problem() == Problem.MISSING_PREREQUISITE ? replaced() : Unloadable.explain(e))
                    .aboutTheOnly(Lists.transform(copies, CopyOut::root));
        }
        Map<TableName, Long> counted = new HashMap<>();
        for (CopyOut copy : copies) {
            int around = copy.scope == Scope.WITH_DELETED ? 1 : 0;
            Iterators.advance(counts, around);
            counted.put(copy.source.table().name(), counts.next());
            Iterators.advance(counts, around);
            if (counts.next() != 1) {
                throw replaced().about(copy.root);
            }
        }
        return counted;
    }

    private Stream<String> statements(Session session) {
        return scope == Scope.WITH_DELETED
                ? Stream.of(
                        "set local gp_select_invisible = on",
                        sql(session),
                        "set local gp_select_invisible = off",
                        sameTable())
                : Stream.of(sql(session), sameTable());
    }

    private String sql(Session session) {
        StoredTable table = source.table();
        return "copy " + (query == null ? CopySql.withColumns(table.name(), table.columns()) : "(" + query + ")")
                + " to " + CopySql.options(session.server(), place) + (binary ? " binary" : "")
                + (scope == Scope.ON_SEGMENTS ? " on segment" : "");
    }

    /** Locks stop neither a schema's rename nor, as it cannot be locked, a materialized view's refresh. */
    private String sameTable() {
        return source.table().storage() == Storage.LARGE_OBJECTS
                ? "select"
                : "select from pg_class where oid = '" + source.oid()
                        + "' and relfilenode = pg_relation_filenode(oid) and oid = "
                        + Sql.literal(source.table().name().sql()) + "::regclass";
    }

    private static DuetException replaced() {
        return Problem.BUSY.error("it was replaced during the dump");
    }
}
