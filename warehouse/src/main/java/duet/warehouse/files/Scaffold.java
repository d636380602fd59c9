package duet.warehouse.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.files.FilePlace;
import duet.model.files.StoredFile;
import duet.warehouse.Session;
import duet.warehouse.TemporaryTables;
import duet.warehouse.dialect.Phrase;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A temporary append-optimized table whose files are links to another server's. It is the only thing that is made by hand: the
 * real table is written by INSERT, so its log, mirrors, indexes and older snapshots work as ever. It must never be
 * truncated, which would reach through the links. A drop only removes them.
 */
public final class Scaffold {

    private static final String HELPERS = """
            select relid, segrelid::regclass, visimaprelid::regclass, current_setting('integer_datetimes')::boolean
            from pg_appendonly where relid = ?::text::regclass""";
    private static final String SHOW = """
            create or replace function pg_temp.duet_show(here int, nodes int[], numbers int[], counts bigint[], ends text[],
                map_nodes int[], map_numbers int[], firsts bigint[], maps text[])
            returns void language plpgsql set allow_system_table_mods = on set allow_segment_dml = on as $$
            begin
                delete from %1$s;
                delete from %2$s;
                insert into %1$s select f.number, %3$s, 1, 3, 1 from unnest(nodes, numbers, counts, ends) f (node, number, count, stop) where f.node = here;
                insert into %2$s select m.number, m.first, decode(m.map, 'hex')
                from unnest(map_nodes, map_numbers, firsts, maps) m (node, number, first, map) where m.node = here;
            end $$""";

    private final Session session;
    private final Blueprint blueprint;
    private final String table = TemporaryTables.freeName("duet_files").sql();
    private final Map<Integer, FilePlace> places;

    /** Files, under the numbers and on the segments that they are linked at, whose rows go into one table. */
    public record Insertion(Intake target, List<StoredFile> files) {}

    private record Helpers(long oid, String files, String visibilityMap, boolean usual) {}

    /** Call it in a transaction. */
    public Scaffold(Session session, Blueprint blueprint) {
        this.session = session;
        this.blueprint = blueprint;
        requireKnownFiles(session);
        session.execute(
                session.sql(Phrase.AVOID_LEGACY_DEFAULTS) + "; create table " + table + " " + blueprint.definition());
        Helpers helpers = session.one(
                HELPERS,
                row -> new Helpers(row.getLong(1), row.getString(2), row.getString(3), row.getBoolean(4)),
                table);
        if (!helpers.usual()) {
            throw unfit(session);
        }
        places = FileLists.places(session, List.of(helpers.oid())).row(helpers.oid());
        session.execute(SHOW.formatted(
                helpers.files(),
                helpers.visibilityMap(),
                blueprint.columnar()
                        ? "f.count, 1, decode(f.stop, 'hex')"
                        : "f.stop::bigint, f.count, 1, f.stop::bigint"));
    }

    public FilePlace placeOn(int segment) {
        return requireNonNull(places.get(segment));
    }

    /** Returns how many rows each has given. */
    public List<Long> insert(List<Insertion> insertions) {
        String query = "select " + blueprint.selection() + " from " + table + " where " + blueprint.condition();
        if (!insertions.stream().map(Insertion::target).allMatch(Intake::isSimple)) {
            return insertions.stream()
                    .map(one -> one.target().insert(session, List.of(show(one.files())), query))
                    .toList();
        }
        List<Long> counts = session.executeAll(insertions.stream()
                .flatMap(one -> Stream.of(show(one.files()), one.target().statement(query)))
                .toList());
        return Lists.transform(Lists.partition(counts, 2), pair -> pair.get(1));
    }

    static void requireKnownFiles(Session session) {
        if (!FileLayouts.areKnownTo(session)) {
            throw unfit(session);
        }
    }

    /** A plain SELECT would run in segment processes that may only read. */
    private String show(List<StoredFile> files) {
        List<StoredFile> ofEntries = files.stream()
                .flatMap(file -> Collections.nCopies(file.hidden().size(), file).stream())
                .toList();
        return Stream.of(
                        files.stream().map(StoredFile::segment),
                        files.stream().map(StoredFile::number),
                        files.stream().map(StoredFile::rows),
                        files.stream()
                                .map(file -> blueprint.columnar()
                                        ? listOf(file.ends())
                                        : file.ends().get(0)),
                        ofEntries.stream().map(StoredFile::segment),
                        ofEntries.stream().map(StoredFile::number),
                        files.stream().flatMap(file -> file.hidden().keySet().stream()),
                        files.stream()
                                .flatMap(file -> file.hidden().values().stream())
                                .map(hex ->
                                        HexFormat.of().formatHex(HexFormat.of().parseHex(hex))))
                .map(values -> values.map(String::valueOf).collect(joining(",", "'{", "}'")))
                .collect(joining(
                        ", ",
                        "do $$ begin perform pg_temp.duet_show(gp_segment_id, ",
                        ") from gp_dist_random('gp_id'); end $$"));
    }

    private static String listOf(List<Long> ends) {
        ByteBuffer list = ByteBuffer.allocate(FileLists.BEFORE_ENDS + FileLists.BETWEEN_ENDS * ends.size())
                .order(ByteOrder.LITTLE_ENDIAN);
        list.putInt(0).putInt(ends.size()).putInt(0);
        ends.forEach(end -> list.putLong(end).putLong(end));
        return HexFormat.of().formatHex(list.array());
    }

    private static DuetException unfit(Session session) {
        return Problem.WANTS_ROWS.error(session.label() + " cannot read the files of Greenplum 6");
    }
}
