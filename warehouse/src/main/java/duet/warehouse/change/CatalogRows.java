package duet.warehouse.change;

import com.google.common.collect.Lists;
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
    private static final int AT_ONCE = 200;

    private CatalogRows() {}

    /** For each table, a digest of each row by what the row describes. Call it with the tables locked. */
    public static Map<TableName, SortedMap<String, String>> of(Session session, Collection<Shape> tables) {
        String query = session.server().spoken().render(QUERY);
        Map<TableName, SortedMap<String, String>> rows = new HashMap<>();
        for (List<Map.Entry<TableName, TableName>> some : Lists.partition(membersOf(tables), AT_ONCE)) {
            session.forEach(
                    query,
                    row -> {
                        Map.Entry<TableName, TableName> member = some.get(row.getInt(1) - 1);
                        rows.computeIfAbsent(member.getKey(), root -> new TreeMap<>())
                                .put(row.getString(2) + " of " + member.getValue(), row.getString(3));
                    },
                    Lists.transform(some, member -> member.getValue().sql()));
        }
        return rows;
    }

    private static List<Map.Entry<TableName, TableName>> membersOf(Collection<Shape> tables) {
        return tables.stream()
                .flatMap(shape -> shape.relations().stream()
                        .filter(relation ->
                                !relation.kind().isSequence() && relation.kind() != Relation.Kind.LARGE_OBJECTS)
                        .map(relation -> Map.entry(shape.name(), relation.name())))
                .toList();
    }
}
