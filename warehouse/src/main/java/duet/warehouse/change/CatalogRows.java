package duet.warehouse.change;

import com.google.common.collect.Lists;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import duet.model.Json;
import duet.model.Pages;
import duet.model.TableName;
import duet.model.TextFiles;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.Session;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A second opinion on definitions, which shares nothing with the shapes that loads go by: the catalog's rows of each
 * table and leaf, and the operators and functions in the stored form of each expression.
 */
public final class CatalogRows {
    private static final String QUERY = TextFiles.resource(CatalogRows.class, "catalog-rows.sql");
    private static final int ROWS_AT_ONCE = 20_000;
    private static final int ROWS_BESIDE_COLUMNS = 100;

    private record Member(TableName root, Relation relation) {}

    private CatalogRows() {}

    /** For each table, a digest of each row by what the row describes. Call it with the tables locked. */
    public static Map<TableName, SortedMap<String, String>> of(Session session, Collection<Shape> tables) {
        String query = session.server().dialect().render(QUERY);
        Map<TableName, SortedMap<String, String>> rows = new HashMap<>();
        for (List<Member> some : Pages.of(
                membersOf(tables),
                member -> ROWS_BESIDE_COLUMNS + member.relation().columns().size(),
                ROWS_AT_ONCE)) {
            session.forEach(
                    query,
                    row -> {
                        Member member = some.get(row.getInt(1) - 1);
                        // Thousands of leaves times hundreds of columns would not fit in memory.
                        String what = member.relation().isPartition() ? "the catalog rows" : row.getString(2);
                        rows.computeIfAbsent(member.root(), root -> new TreeMap<>())
                                .merge(
                                        what + " of " + member.relation().name(),
                                        Json.digest(List.of(row.getString(2), row.getString(3))),
                                        CatalogRows::sum);
                    },
                    Lists.transform(some, member -> member.relation().name().sql()));
        }
        return rows;
    }

    private static String sum(String one, String other) {
        return Hashing.combineUnordered(List.of(HashCode.fromString(one), HashCode.fromString(other)))
                .toString();
    }

    private static List<Member> membersOf(Collection<Shape> tables) {
        return tables.stream()
                .flatMap(shape -> shape.relations().stream()
                        .filter(relation ->
                                !relation.kind().isSequence() && relation.kind() != Relation.Kind.LARGE_OBJECTS)
                        .map(relation -> new Member(shape.name(), relation)))
                .toList();
    }
}
