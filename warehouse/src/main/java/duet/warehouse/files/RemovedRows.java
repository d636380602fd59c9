package duet.warehouse.files;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.files.FileLayout;
import duet.model.shape.Column;
import duet.model.shape.Relation;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.TemporaryTables;
import java.util.List;
import java.util.function.Consumer;

/**
 * The rows that were deleted from an append-optimized table since an earlier dump. Its files still have them. A standby has
 * numbered its rows itself, so they travel as values, and of rows that are alike it does not matter which ones go.
 */
public final class RemovedRows {
    private static final int ROWS_PER_BLOCK = 1 << 15;
    private static final int BLOCKS_PER_FILE = 1 << 25;
    private static final int SIEVE_COLUMNS = 3;
    // IS TRUE keeps each list a hash table beside the scan. Rounded floats would make different rows look alike.
    private static final String FIND = """
            insert into %5$s select segment, place, line, times
            from (select gp_segment_id as segment, ctid as place, row(%1$s)::text as line from only %3$s
                where (concat(%2$s) in (select concat(%2$s) from %4$s)) is true
                    and current_setting(case when gp_segment_id >= 0 then 'extra_float_digits' end) = '3' offset 0) here
            join (select row(%1$s)::text as line, count(*) as times from %4$s group by 1) gone using (line)""";
    private static final String DELETE = """
            delete from only %s where ((gp_segment_id, ctid) in (select segment, place
                from (select *, row_number() over (partition by line) as n from %s) f where n <= times)) is true""";

    /** One row of a table's files. */
    public record Place(int segment, int file, long row) {}

    private RemovedRows() {}

    /** The condition that picks these rows, in a query that sees deleted ones too. */
    public static String at(List<Place> places) {
        return "((gp_segment_id, ctid) in (select unnest('{%s}'::int[]), unnest('{%s}'::tid[]))) is true"
                .formatted(
                        places.stream().map(place -> "" + place.segment()).collect(joining(",")),
                        places.stream()
                                .map(place ->
                                        "\"(" + ((long) place.file() * BLOCKS_PER_FILE + place.row() / ROWS_PER_BLOCK)
                                                + "," + (place.row() % ROWS_PER_BLOCK + 1) + ")\"")
                                .collect(joining(",")));
    }

    /** Lets the caller fill a table with rows, deletes one like each from the target, and returns how many it found. */
    public static long delete(
            Session session, Relation table, FileLayout layout, SearchPath path, Consumer<TableName> fill) {
        TableName removed = new PlainTable(session, table, layout, "on commit drop distributed replicated")
                .relation()
                .name();
        String found = TemporaryTables.freeName("duet_found").sql();
        session.execute(
                "create table " + found
                        + " (segment int, place tid, line text collate \"C\", times bigint) on commit drop distributed randomly");
        fill.accept(removed);
        List<String> columns = Lists.transform(table.columns(), Column::name);
        session.pinSettingsBehindMotions();
        path.execute(
                session,
                FIND.formatted(
                        Sql.identifiers(columns),
                        Sql.identifiers(columns.subList(0, Math.min(SIEVE_COLUMNS, columns.size()))),
                        table.name().sql(),
                        removed.sql(),
                        found));
        return path.execute(session, DELETE.formatted(table.name().sql(), found));
    }
}
