package duet.warehouse.files;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import duet.model.Sql;
import duet.model.files.FileLayout;
import duet.model.shape.Column;
import duet.model.shape.Distribution;
import duet.model.shape.Placement;
import duet.model.shape.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;

/**
 * A temporary table that can read another server's files. The leaves of a table mostly share one.
 *
 * @param definition what follows its name in CREATE TABLE
 * @param selection the query, without its FROM, that gives the rows as their own table has them
 * @param condition what a row meets unless it is damaged
 */
public record Blueprint(String definition, String selection, String condition, boolean columnar) {
    /** {@code sameWidth} says whether each file is read by the segment that has the number of the one that wrote it. */
    public static Blueprint of(Relation table, FileLayout layout, boolean sameWidth) {
        List<String> columns = new ArrayList<>(Lists.transform(
                table.columns(),
                column -> Sql.identifier(column.name()) + " " + layout.storedType(column)
                        + (layout.isColumnar() ? " " + Strings.nullToEmpty(column.options()) : "")));
        layout.dropped()
                .forEach((number, type) ->
                        columns.add(number - 1, Sql.identifier("........duet.dropped." + number) + " " + type));
        return new Blueprint(
                "(" + String.join(", ", columns) + ") with (appendonly = true, checksum = true, " + layout.storage()
                        + ") on commit drop distributed "
                        + keyOf(table, layout)
                                .filter(key -> sameWidth)
                                .map(key -> "by " + key)
                                .orElse("randomly"),
                table.columns().stream()
                        .map(column -> valueOf(column, layout, label -> "'" + label.getKey() + "'"))
                        .collect(joining(", ")),
                layout.labels().entrySet().stream()
                        .map(column -> " and (%s in (%s)) is not false"
                                .formatted(
                                        Sql.identifier(column.getKey()),
                                        Joiner.on(", ")
                                                .join(Iterables.transform(
                                                        column.getValue().keySet(), oid -> "'" + oid + "'"))))
                        .collect(joining("", "true", "")),
                layout.isColumnar());
    }

    /** A cast could be a function of the enum's owner. A constant cannot. */
    static String valueOf(Column column, FileLayout layout, Function<Map.Entry<Long, String>, String> stored) {
        SortedMap<Long, String> labels = layout.labels().get(column.name());
        return labels == null
                ? Sql.identifier(column.name())
                : labels.entrySet().stream()
                        .map(label -> " when " + stored.apply(label) + " then " + Sql.literal(label.getValue()) + "::"
                                + column.type())
                        .collect(joining("", "case " + Sql.identifier(column.name()), " end"));
    }

    /**
     * An INSERT trusts its source's placement. So that is claimed only for built-in types and hash functions, and not for "char",
     * whose hash depends on the processor.
     */
    private static Optional<String> keyOf(Relation table, FileLayout layout) {
        return Optional.ofNullable(table.structure().distribution())
                .filter(distribution -> distribution.placement() == Placement.HASH && !distribution.partial())
                .map(Distribution::key)
                .filter(key -> !key.contains(".")
                        && table.columns().stream()
                                .filter(column -> layout.types().containsKey(column.name())
                                        || column.type().startsWith("\"char\""))
                                .noneMatch(column -> key.contains(column.name().replace("\"", "\"\""))));
    }
}
