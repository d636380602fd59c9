package duet.warehouse.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Table;
import duet.model.Sql;
import duet.model.files.FilePlace;
import duet.model.files.StoredFile;
import duet.model.shape.Placement;
import duet.warehouse.Session;
import duet.warehouse.change.Physical;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Reads what the segments say of append-optimized tables' files, under the caller's locks and snapshot. */
public final class FileLists {
    /** How many tables one call may ask about. */
    public static final int TABLES_AT_ONCE = 100;

    private static final int KNOWN_VERSION = 3;
    /** A column table's list of ends begins with a version, a count and padding. Each end is followed by a size. */
    static final int BEFORE_ENDS = 12;

    static final int BETWEEN_ENDS = 16;

    // No scan reads a file that is empty, or that awaits its drop.
    private static final String LIVE = "tupcount > 0 and state <> 2";
    private static final String SIZES = """
            select %1$d as part, 200 + %2$s as bytes, formatversion = %3$d as known from gp_dist_random(%4$s) where %6$s
            union all select %1$d, 100 + octet_length(visimap), true from gp_dist_random(%5$s)""";
    private static final String FILES = """
            select %1$d, gp_segment_id, segno, tupcount, %2$s::bigint, %3$s::bytea from gp_dist_random(%4$s) where %6$s
            union all select %1$d, gp_segment_id, segno, null, first_row_no, visimap from gp_dist_random(%5$s) where visimap is not null""";
    // What is constant would be evaluated on the coordinator.
    private static final String PLACES = """
            select oid, gp_segment_id, current_setting(case when relnatts >= 0 then 'data_directory' end), pg_relation_filepath(oid)
            from gp_dist_random('pg_class') where oid = any (?::oid[])""";

    /**
     * What a table's list of files would take.
     *
     * @param known whether all of them are of the version that Duet knows
     */
    public record Size(long bytes, boolean known) {}

    private FileLists() {}

    /** In the tables' order. */
    public static List<Size> sizes(Session session, List<Physical> tables) {
        List<Size> sizes = new ArrayList<>(Collections.nCopies(tables.size(), new Size(0, true)));
        session.forEach(
                "select part, sum(bytes), bool_and(known) from ("
                        + union(
                                tables,
                                (part, helpers) -> SIZES.formatted(
                                        part,
                                        helpers.isColumnar() ? "octet_length(vpinfo)" : "0",
                                        KNOWN_VERSION,
                                        Sql.literal(helpers.segmentFiles()),
                                        Sql.literal(helpers.visibilityMap()),
                                        LIVE))
                        + ") t group by 1",
                row -> sizes.set(row.getInt(1), new Size(row.getLong(2), row.getBoolean(3))));
        return sizes;
    }

    /** By the tables' positions. Dropped columns are left out, and so are all but the first copy of a replicated table. */
    public static ListMultimap<Integer, StoredFile> files(Session session, List<Physical> tables) {
        Map<List<Integer>, SortedMap<Long, String>> hidden = new HashMap<>();
        ListMultimap<Integer, StoredFile> files = ArrayListMultimap.create();
        session.forEach(
                union(
                        tables,
                        (part, helpers) -> FILES.formatted(
                                part,
                                helpers.isColumnar() ? "null" : "eof",
                                helpers.isColumnar() ? "vpinfo" : "null",
                                Sql.literal(helpers.segmentFiles()),
                                Sql.literal(helpers.visibilityMap()),
                                LIVE)),
                row -> {
                    Physical table = tables.get(row.getInt(1));
                    SortedMap<Long, String> own = hidden.computeIfAbsent(
                            List.of(row.getInt(1), row.getInt(2), row.getInt(3)), key -> new TreeMap<>());
                    if (row.getObject(4) == null) {
                        own.put(row.getLong(5), HexFormat.of().formatHex(row.getBytes(6)));
                    } else if (row.getInt(2) == 0 || table.table().placement() != Placement.REPLICATED) {
                        files.put(
                                row.getInt(1),
                                new StoredFile(row.getInt(2), row.getInt(3), row.getLong(4), endsOf(table, row), own));
                    }
                });
        return files;
    }

    /** By OID and segment. */
    public static Table<Long, Integer, FilePlace> places(Session session, Collection<Long> oids) {
        Table<Long, Integer, FilePlace> places = HashBasedTable.create();
        session.forEach(
                PLACES,
                row -> places.put(row.getLong(1), row.getInt(2), new FilePlace(row.getString(3), row.getString(4))),
                oids);
        return places;
    }

    /** Throws unless the transaction, and with it every lock, has lasted on all segments. An agent reads on regardless. */
    public static void requireStillLocked(Session session) {
        session.execute("do $$ begin perform from gp_dist_random('gp_id'); end $$");
    }

    /** The places of the columns whose shares of a file are copied. */
    public static List<Integer> columnsOf(Physical table) {
        return requireNonNull(table.appendOptimized()).isColumnar()
                ? Lists.transform(table.columns().numbers(), number -> number - 1)
                : List.of(0);
    }

    private static List<Long> endsOf(Physical table, ResultSet row) throws SQLException {
        if (row.getObject(5) != null) {
            return List.of(row.getLong(5));
        }
        ByteBuffer ends = ByteBuffer.wrap(row.getBytes(6)).order(ByteOrder.LITTLE_ENDIAN);
        return columnsOf(table).stream()
                .map(column -> ends.getLong(BEFORE_ENDS + BETWEEN_ENDS * column))
                .toList();
    }

    private static String union(List<Physical> tables, BiFunction<Integer, Physical.AppendOptimized, String> branch) {
        return IntStream.range(0, tables.size())
                .mapToObj(part ->
                        branch.apply(part, requireNonNull(tables.get(part).appendOptimized())))
                .collect(joining(" union all "));
    }
}
