package duet.warehouse.files;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import duet.model.TableName;
import duet.model.shape.StoredTable;
import duet.warehouse.CopySql;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.code.Reader;
import duet.warehouse.code.Readers;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How an INSERT gets rows into one physical table.
 *
 * @param through its root, if the server would check a leaf's rows by the wrong columns' numbers
 */
public record Intake(
        StoredTable table, SearchPath path, @Nullable TableName through) {
    private static final String RENUMBERED = """
            select place::int from unnest(?::text[]::regclass[], ?::text[]::regclass[]) with ordinality t (leaf, root, place)
            where leaf <> root and %s <> %s""".formatted(numbersOf("leaf"), numbersOf("root"));

    /** Takes tables with their roots. */
    public static Map<TableName, Intake> of(Session session, List<StoredTable> tables, List<TableName> roots) {
        List<TableName> names = Lists.transform(tables, StoredTable::name);
        Supplier<List<Integer>> asked = session.later(
                RENUMBERED,
                row -> row.getInt(1) - 1,
                Lists.transform(names, TableName::sql),
                Lists.transform(roots, TableName::sql));
        Map<TableName, SearchPath> paths = SearchPath.of(session, names);
        Set<Integer> renumbered = Set.copyOf(asked.get());
        return IntStream.range(0, tables.size())
                .boxed()
                .collect(toMap(
                        names::get,
                        i -> new Intake(
                                tables.get(i),
                                paths.getOrDefault(names.get(i), SearchPath.PINNED),
                                renumbered.contains(i) ? roots.get(i) : null)));
    }

    /** Runs the statements and then inserts a query's rows. Returns how many the table has gained. */
    long insert(Session session, List<String> first, String query) {
        if (through == null) {
            first.forEach(session::defer);
            return path.execute(session, statement(query));
        }
        // The root would put a row that does not belong in this leaf into another.
        long before = count(session);
        first.forEach(session::defer);
        path.execute(session, statement(query));
        return count(session) - before;
    }

    /** Whether its INSERT can share a round trip with others. */
    boolean isSimple() {
        return through == null && path.isPinned();
    }

    String statement(String query) {
        return "insert into " + CopySql.withColumns(requireNonNullElse(through, table.name()), table.columns()) + " "
                + query;
    }

    private long count(Session session) {
        return Readers.of(session, List.of(table.name()))
                .getOrDefault(table.name(), Reader.DIRECT)
                .one(session, "select count(*) from " + CopySql.rowsOf(table), row -> row.getLong(1));
    }

    private static String numbersOf(String relation) {
        return "array(select concat(attnum, ' ', attname) from pg_attribute where attrelid = " + relation
                + " and attnum > 0 and not attisdropped order by attnum)";
    }
}
