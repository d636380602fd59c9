package duet.warehouse.change;

import com.google.common.collect.Lists;
import duet.model.TableName;
import duet.model.TextFiles;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.Dialect;
import duet.warehouse.Session;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A second opinion on definitions, which shares nothing with the shapes that loads go by: the catalog's rows of each
 * table and leaf, and the operators and functions in the stored form of each expression.
 */
public final class CatalogRows {
    private static final String QUERY = TextFiles.resource(CatalogRows.class, "catalog-rows.sql");
    private static final Pattern PIECE = Pattern.compile("\\$\\{(classic|modern|segments) ([^}]*)}");
    private static final int AT_ONCE = 200;

    private CatalogRows() {}

    /** For each table, a digest of each row by what the row describes. Call it with the tables locked. */
    public static Map<TableName, SortedMap<String, String>> of(Session session, Collection<Shape> tables) {
        String query = PIECE.matcher(QUERY)
                .replaceAll(piece ->
                        Matcher.quoteReplacement(applies(piece.group(1), session.dialect()) ? piece.group(2) : ""));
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

    private static boolean applies(String piece, Dialect dialect) {
        return switch (piece) {
            case "classic" -> dialect == Dialect.GREENPLUM_6;
            case "modern" -> dialect != Dialect.GREENPLUM_6;
            default -> dialect.hasSegments();
        };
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
