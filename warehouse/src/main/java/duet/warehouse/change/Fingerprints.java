package duet.warehouse.change;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import duet.model.Json;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Placement;
import duet.model.shape.Storage;
import duet.warehouse.Dialect;
import duet.warehouse.Session;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * While a table's fingerprint stays the same, so do its rows. A table for which there is no cheap and sound evidence has
 * no fingerprint, and counts as changed.
 */
public final class Fingerprints {
    private static final long SMALL_BYTES = 8 << 20;
    private static final int HALF = 20;
    private static final int TABLES_PER_QUERY = 100;
    // Every insert or update brings a row with a new xmin, and a delete lowers the count.
    private static final String VERSIONS =
            "count(*) || ':' || coalesce(sum(duet.xid_number(x)) || ':' || sum(duet.xid_hash(x)), '')";

    private Fingerprints() {}

    public static Map<TableName, String> of(Session session, Collection<Physical> tables) {
        Map<Long, String> evidence = new HashMap<>();
        List<Physical> appendOptimized = new ArrayList<>();
        List<Physical> smallHeaps = new ArrayList<>();
        for (Physical table : tables) {
            boolean small = table.bytes() <= SMALL_BYTES;
            if (hidesChanges(table)) {
                if (small) {
                    evidence.put(table.oid(), RowHash.of(session, table.table()).toString());
                }
            } else if (table.segmentFiles() != null) {
                appendOptimized.add(table);
            } else if (small) {
                smallHeaps.add(table);
                evidence.put(table.oid(), "0:");
            } else {
                evidence.put(
                        table.oid(),
                        session.one(
                                "select " + VERSIONS + " from (" + versions(table) + ") t", row -> row.getString(1)));
            }
        }
        collect(
                session,
                smallHeaps,
                Fingerprints::versions,
                "select oid, " + VERSIONS + " from (%s) t group by oid",
                evidence);
        collect(session, appendOptimized, table -> modifications(session, table), "%s", evidence);

        TypeStamps stamps = new TypeStamps(session);
        Map<TableName, String> fingerprints = new HashMap<>();
        for (Physical table : tables) {
            String rows = evidence.get(table.oid());
            if (rows != null) {
                stamps.of(table.types())
                        .ifPresent(types -> fingerprints.put(
                                table.table().name(), half(List.of(table.oid(), table.layout(), types)) + half(rows)));
            }
        }
        return fingerprints;
    }

    /** Whether two fingerprints are of the same files with the same columns, though perhaps with other rows. */
    public static boolean shareFiles(String one, String other) {
        return one.regionMatches(0, other, 0, HALF);
    }

    private static String half(Object evidence) {
        return Json.digest(evidence).substring(0, HALF);
    }

    /** A crash empties an unlogged table without a trace, and a replicated heap does not show its xmin. */
    private static boolean hidesChanges(Physical table) {
        return table.unlogged()
                || table.table().storage() == Storage.MATERIALIZED_VIEW
                || (table.segmentFiles() == null
                        && (table.table().placement() == Placement.REPLICATED
                                || table.table().storage() != Storage.HEAP));
    }

    private static String versions(Physical table) {
        return "select " + table.oid() + "::bigint as oid, xmin as x from only "
                + table.table().name().sql();
    }

    private static String modifications(Session session, Physical table) {
        String files = requireNonNull(table.segmentFiles());
        return "select " + table.oid() + "::bigint, coalesce(sum(modcount), 0)::text from "
                + (session.dialect() == Dialect.GREENPLUM_6 ? files : "gp_dist_random(" + Sql.literal(files) + ")");
    }

    private static void collect(
            Session session,
            List<Physical> tables,
            Function<Physical, String> branch,
            String query,
            Map<Long, String> evidence) {
        for (List<Physical> some : Lists.partition(tables, TABLES_PER_QUERY)) {
            session.forEach(
                    query.formatted(some.stream().map(branch).collect(joining(" union all "))),
                    row -> evidence.put(row.getLong(1), row.getString(2)));
        }
    }
}
