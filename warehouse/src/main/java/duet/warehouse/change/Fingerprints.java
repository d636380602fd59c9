package duet.warehouse.change;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Placement;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.warehouse.Session;
import duet.warehouse.code.Reader;
import duet.warehouse.dialect.Phrase;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * While a table's fingerprint stays the same, so do its rows. A table for which there is no cheap and sound evidence has
 * no fingerprint, and counts as changed.
 *
 * <p>The evidence is what each segment stores, read under the caller's snapshot, so it does not matter by which route,
 * plan or session a write came. Every write ends in one of these:
 *
 * <ul>
 *   <li>New files, as after TRUNCATE or a rewrite. Each segment's file name is in the evidence.
 *   <li>A new row in a heap. The rows of one transaction become visible together, so its xmin is one that the segment did
 *       not show before. Segments number their transactions independently, so each is summed on its own.
 *   <li>A deleted row in a heap. Unless a row is new as well, the segment's count falls.
 *   <li>A new row in an append-optimized file. Scans read up to the end that the segment has recorded, and the update that
 *       moves that end also raises the file's modcount, which not even a VACUUM that empties the file takes back.
 *   <li>A deleted row in such a file. Scans skip it only because the segment's visibility map says so.
 * </ul>
 *
 * <p>A server that was restored can repeat its numbers, so its identifier and timeline count too. The coordinator's are
 * enough, since a mirror takes over only if it has every commit. What is left is chance: a heap's new and vanished
 * xmins would have to agree in their number, their sum and the sum of their hashes.
 */
public final class Fingerprints {
    private static final long SMALL_BYTES = 8 << 20;
    private static final long MEASURED_BYTES = 1 << 20;
    private static final int TABLES_PER_QUERY = 100;
    private static final String SUMS =
            "concat_ws(':', count(*), sum(duet.xid_number(x)), sum(duet.xid_hash(x))) as versions, sum(length) as text_bytes, count(*) as row_count from (%s) t";
    private static final String VERSIONS = "select part, segment, " + SUMS + " group by part, segment";
    private static final String FILES = """
            select part, segment, sum(('x' || substr(md5(fact), 1, 15))::bit(60)::bigint)::text, sum(stored)
            from (%s) t group by part, segment""";

    // Summed once, since a sum for each table would take a process for each on every segment.
    private static final String MODIFICATIONS = "select part, sum(modcount) from (%s) t group by part";

    private final Session session;
    private final List<Physical> tables;
    private final SetMultimap<Integer, String> rows = TreeMultimap.create();
    private final Map<Integer, Long> stored = new HashMap<>();
    private final Map<Integer, Long> writes = new HashMap<>();

    private final Map<Integer, Long> textBytes = new HashMap<>();
    private final Predicate<Physical> measured;

    /** What one scan has found. Of the smallest heaps it also knows the most that their rows can take as COPY text. */
    public record Measured(Map<TableName, String> fingerprints, Map<TableName, Long> mostTextBytes) {}

    private Fingerprints(Session session, Collection<Physical> tables, Predicate<Physical> measured) {
        this.measured = measured;
        this.session = session;
        this.tables = List.copyOf(tables);
    }

    public static Map<TableName, String> of(Session session, Collection<Physical> tables) {
        return new Fingerprints(session, tables, table -> false).take();
    }

    public static Measured measuring(Session session, Collection<Physical> tables) {
        Fingerprints scan = new Fingerprints(
                session,
                tables,
                table -> table.table().storage() == Storage.HEAP && !hidesChanges(table) && isMeasurable(table));
        return new Measured(scan.take(), scan.textBytes());
    }

    /** Likewise for those of these append-optimized tables that are small, whose fingerprints take no scan. */
    public static Map<TableName, Long> mostTextBytes(Session session, Collection<Physical> tables) {
        Fingerprints scan =
                new Fingerprints(session, tables, table -> table.appendOptimized() != null && isMeasurable(table));
        scan.scanRows(scan.where(scan.measured));
        return scan.textBytes();
    }

    private static boolean isMeasurable(Physical table) {
        return table.bytes() <= MEASURED_BYTES
                && !table.table().storage().isStaged()
                && table.types().size() == table.table().columns().size();
    }

    private Map<TableName, Long> textBytes() {
        return where(measured).stream()
                .collect(toMap(part -> tables.get(part).table().name(), part -> textBytes.getOrDefault(part, 0L)));
    }

    private Map<TableName, String> take() {
        scanRows(where(table -> !hidesChanges(table) && table.appendOptimized() == null));
        readFiles(where(table -> !hidesChanges(table) && table.appendOptimized() != null));
        TypeStamps stamps = new TypeStamps(session);
        Map<TableName, String> fingerprints = new HashMap<>();
        for (int part = 0; part < tables.size(); part++) {
            Physical table = tables.get(part);
            Optional<String> types = stamps.of(table.types());
            TableName name = table.table().name();
            if (types.isPresent() && !hidesChanges(table)) {
                Fingerprint.Counters counters = table.appendOptimized() == null
                        ? null
                        : new Fingerprint.Counters(writes.getOrDefault(part, 0L), stored.getOrDefault(part, 0L));
                fingerprints.put(
                        name,
                        Fingerprint.of(
                                        List.of(table.oid(), table.layout()),
                                        List.of(table.history(), types.get()),
                                        rows.get(part),
                                        counters)
                                .toString());
            } else if (types.isPresent() && table.bytes() <= SMALL_BYTES) {
                // The values themselves, so it holds for a materialized view that was made anew with its old rows.
                fingerprints.put(
                        name,
                        Fingerprint.of(List.of(name, table.table().columns()), "", RowHash.of(session, table), null)
                                .toString());
            }
        }
        return fingerprints;
    }

    /** A crash empties an unlogged table without a trace, and a replicated heap does not show its xmin. */
    public static boolean hidesChanges(Physical table) {
        return table.unlogged()
                || table.table().storage() == Storage.MATERIALIZED_VIEW
                || (table.appendOptimized() == null
                        && (table.table().placement() == Placement.REPLICATED
                                || table.table().storage() == Storage.APPEND_OPTIMIZED));
    }

    private List<Integer> where(Predicate<Physical> test) {
        return IntStream.range(0, tables.size())
                .filter(part -> test.test(tables.get(part)))
                .boxed()
                .toList();
    }

    private void scanRows(List<Integer> parts) {
        Session.RowConsumer note = row -> {
            rows.put(row.getInt(1), row.getInt(2) + ":" + row.getString(3));
            textBytes.merge(
                    row.getInt(1),
                    tables.get(row.getInt(1)).columns().mostTextBytes(row.getLong(5), row.getLong(4)),
                    Long::sum);
        };
        ListMultimap<Reader, Integer> together = ArrayListMultimap.create();
        for (int part : parts) {
            Physical table = tables.get(part);
            if (table.bytes() <= SMALL_BYTES) {
                together.put(table.reader().isDirect(session) ? Reader.DIRECT : table.reader(), part);
            } else {
                table.reader()
                        .forEach(
                                session,
                                session.sql(Phrase.SUMS_BY_SEGMENT, part, SUMS.formatted(versions(part))),
                                note);
            }
        }
        together.keySet().forEach(reader -> collect(reader, together.get(reader), this::versions, VERSIONS, note));
    }

    private String versions(int part) {
        StoredTable table = tables.get(part).table();
        return "select " + part + " as part, "
                + (table.placement() == Placement.REPLICATED ? "0" : session.sql(Phrase.SEGMENT_ID))
                + " as segment, " + (tables.get(part).appendOptimized() == null ? "xmin" : "null::xid") + " as x, "
                + (measured.test(tables.get(part))
                        ? tables.get(part).columns().variableLength(table.columns())
                        : "null::int")
                + " as length from "
                + (table.storage() == Storage.LARGE_OBJECTS
                        ? LargeObjects.versions(table.name())
                        : "only " + table.name().sql());
    }

    private void readFiles(List<Integer> parts) {
        collect(Reader.DIRECT, parts, this::files, FILES, row -> {
            rows.put(row.getInt(1), row.getInt(2) + ":" + row.getString(3));
            stored.merge(row.getInt(1), row.getLong(4), Long::sum);
        });
        collect(
                Reader.DIRECT,
                parts,
                this::modifications,
                MODIFICATIONS,
                row -> writes.put(row.getInt(1), row.getLong(2)));
    }

    /** No scan reads a file that is empty, or that awaits its drop (state 2). */
    private String files(int part) {
        Physical.AppendOptimized table = requireNonNull(tables.get(part).appendOptimized());
        return """
                select %1$d as part, gp_segment_id as segment, concat_ws(' ', segno, tupcount, modcount, %2$s) as fact, tupcount as stored
                from gp_dist_random(%3$s) where tupcount > 0 and state <> 2
                union all select %1$d, gp_segment_id, concat_ws(' ', segno, first_row_no, visimap), 0 from gp_dist_random(%4$s)""".formatted(
                        part,
                        table.isColumnar() ? "vpinfo" : "eof",
                        Sql.literal(table.segmentFiles()),
                        Sql.literal(table.visibilityMap()));
    }

    private String modifications(int part) {
        String files = requireNonNull(tables.get(part).appendOptimized()).segmentFiles();
        return "select " + part + " as part, modcount from "
                + session.sql(Phrase.MODIFICATION_COUNTS, files, Sql.literal(files));
    }

    private void collect(
            Reader reader,
            List<Integer> parts,
            Function<Integer, String> branch,
            String query,
            Session.RowConsumer note) {
        for (List<Integer> some : Lists.partition(parts, TABLES_PER_QUERY)) {
            reader.forEach(session, query.formatted(some.stream().map(branch).collect(joining(" union all "))), note);
        }
    }
}
