package duet.warehouse.change;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.Streams;
import duet.model.Sql;
import java.util.List;
import java.util.Set;

/**
 * A table's columns as the catalog has them. Thousands of leaves share one of these.
 *
 * @param text each one's number, type and type modifier
 */
public record StoredColumns(String text, List<Integer> numbers, List<Long> types) {
    static final StoredColumns NONE = new StoredColumns("", List.of(), List.of());

    private static final Interner<StoredColumns> SHARED = Interners.newWeakInterner();
    /** Booleans, integers, floats, dates, times, intervals and UUIDs, none of which prints longer than {@link #SHORT_TEXT}. */
    private static final Set<Long> SHORT =
            Set.of(16L, 18L, 20L, 21L, 23L, 26L, 700L, 701L, 1082L, 1083L, 1114L, 1184L, 1186L, 1266L, 2950L);

    private static final int SHORT_TEXT = 80;
    /** Bytea, text, char and varchar, whose length is known without unpacking them. */
    private static final Set<Long> STRINGS = Set.of(17L, 25L, 1042L, 1043L);

    private static final long NUMERIC = 1700;

    static StoredColumns of(List<String> columns) {
        return SHARED.intern(new StoredColumns(
                columns.toString(),
                columns.stream()
                        .map(column -> Integer.valueOf(column.split(":")[0]))
                        .toList(),
                columns.stream()
                        .map(column -> Long.valueOf(column.split(":")[1]))
                        .toList()));
    }

    /** SQL for the length of a row's values that may be long. No user can make a cast between built-in types. */
    String variableLength(List<String> names) {
        return Streams.zip(
                        names.stream(),
                        types.stream(),
                        (name, type) -> SHORT.contains(type)
                                ? ""
                                : (STRINGS.contains(type)
                                                ? " + coalesce(octet_length(%s), 0)"
                                                : type == NUMERIC
                                                        ? " + coalesce(octet_length(%s::text), 0)"
                                                        : " + octet_length(concat(%s))")
                                        .formatted(Sql.identifier(name)))
                .collect(joining("", "0", ""));
    }

    /** Escaping doubles a length at most. */
    long mostTextBytes(long rows, long variableLength) {
        return rows * (1 + (long) SHORT_TEXT * types.size()) + 2 * variableLength;
    }
}
