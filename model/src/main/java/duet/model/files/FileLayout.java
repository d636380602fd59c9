package duet.model.files;

import duet.model.shape.Column;
import java.util.SortedMap;

/**
 * What it takes to read a table's files, beside its columns' definitions.
 *
 * @param storage its storage parameters, as SQL
 * @param dropped by their positions from 1, a type with the length and alignment of each column that rows still have room for
 * @param types the built-in type in which each column of a domain or an enum is stored
 * @param labels for each column of an enum, what its OIDs stand for
 */
public record FileLayout(
        String storage,
        SortedMap<Integer, String> dropped,
        SortedMap<String, String> types,
        SortedMap<String, SortedMap<Long, String>> labels) {
    public static final String COLUMNAR = "orientation = column";

    public boolean isColumnar() {
        return storage.equals(COLUMNAR);
    }

    public String storedType(Column column) {
        return types.getOrDefault(column.name(), column.type().replaceFirst("(?s) COLLATE .*", ""));
    }

    /** A built-in type whose values print as the column's do. */
    public String plainType(Column column) {
        return labels.containsKey(column.name()) ? "text" : storedType(column);
    }
}
