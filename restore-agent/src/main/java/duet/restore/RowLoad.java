package duet.restore;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.Topology;
import duet.model.Units;
import duet.model.shape.StoredTable;
import duet.transport.Agents;
import duet.transport.Job;
import duet.transport.host.Pipe;
import duet.warehouse.CopySql;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.SqlErrors;
import duet.warehouse.shape.Reshaping;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Has the server read slices, and compares its row counts with the manifest's. */
final class RowLoad {
    private static final String MISPLACED_ROW = "23000";

    private final Session session;
    private final Job job;
    private final Agents agents;
    private final Topology topology;
    private final Set<TableName> redistributed;
    private final Supply supply;
    private final long smallTableBytes;
    private final Feeding feeding;

    /** A row belongs on another segment here than on the primary, as happens with an enum key. */
    static final class Misplaced extends RuntimeException {
        private static final long serialVersionUID = 1L;
        private final transient TableName root;

        Misplaced(TableName root) {
            this.root = root;
        }

        TableName root() {
            return root;
        }
    }

    RowLoad(
            Session session,
            Job job,
            Agents agents,
            Topology topology,
            Set<TableName> redistributed,
            Supply supply,
            long smallTableBytes) {
        this.session = session;
        this.job = job;
        this.agents = agents;
        this.topology = topology;
        this.redistributed = redistributed;
        this.supply = supply;
        this.smallTableBytes = smallTableBytes;
        feeding = new Feeding(job, agents, topology, supply);
    }

    boolean hasEveryChunk() {
        return supply instanceof Supply.Archived;
    }

    /** Whether the server must move these rows between segments, which a COPY cannot do. */
    boolean redistributes(Filling filling) {
        return feeding.onSegments(filling)
                && (filling.sourceSegments() != topology.segments() || redistributed.contains(filling.root()));
    }

    /** The size of a version that is still arriving is unknown, and only its job's limit applies. */
    void allowTimeFor(long bytes) {
        session.allowTimeFor(supply instanceof Supply.Arriving ? Long.MAX_VALUE >> 10 : bytes);
    }

    /** What was loaded, as its sealed manifests have it. */
    Newest confirm(Newest loaded) {
        return supply instanceof Supply.Arriving arriving ? arriving.inflow().confirm(job, loaded) : loaded;
    }

    void load(List<Filling> fillings, Reshaping reshaping) {
        Map<TableName, SearchPath> paths = SearchPath.of(
                session,
                fillings.stream()
                        .map(Filling::table)
                        .filter(table -> !table.storage().isStaged())
                        .map(StoredTable::name)
                        .toList());
        Set<TableName> done = supply instanceof Supply.Arriving
                ? Set.of()
                : loadFromFiles(fillings.stream()
                        .filter(filling -> !paths.containsKey(filling.table().name()))
                        .toList());
        List<Filling> piped = fillings.stream()
                .filter(filling -> !done.contains(filling.table().name()))
                .toList();
        if (piped.stream().anyMatch(this::redistributes)) {
            session.pinSettingsBehindMotions();
        }
        List<Integer> streams = piped.stream().map(feeding::pipe).toList();
        feeding.start();
        Streams.forEachPair(piped.stream(), streams.stream(), (filling, stream) -> {
            try {
                SearchPath path = paths.getOrDefault(filling.table().name(), SearchPath.PINNED);
                reshaping.load(filling.table(), target -> fill(filling, target, stream, path));
            } catch (DuetException e) {
                if (SqlErrors.stateOf(e).equals(MISPLACED_ROW) && filling.isPerSegment() && !redistributes(filling)) {
                    throw new Misplaced(filling.root());
                }
                throw e.about(filling.root());
            }
        });
        if (!feeding.wasWhole()) {
            throw Problem.FAILED.error(session.label() + " stopped reading before the end of a slice");
        }
    }

    /** Starting a program costs more than loading a small table. Returns the tables that need no pipe. */
    private Set<TableName> loadFromFiles(List<Filling> fillings) {
        List<Filling> small = Pipe.fittingInFiles(
                fillings.stream()
                        .filter(filling -> !filling.slices().isEmpty()
                                && !feeding.onSegments(filling)
                                && !filling.table().storage().isStaged()
                                && filling.rawBytes() < smallTableBytes),
                Filling::rawBytes);
        List<String> statements = Streams.zip(
                        small.stream(),
                        feeding.unpack(small).stream(),
                        (filling, file) -> CopySql.in(
                                session.server(),
                                filling.table().name(),
                                filling.table().columns(),
                                CopySql.file(file),
                                filling.freeze(),
                                false))
                .toList();
        List<Long> counts;
        try {
            counts = session.executeAll(statements);
        } catch (DuetException e) {
            throw e.aboutTheOnly(Lists.transform(small, Filling::root));
        }
        Streams.forEachPair(small.stream(), counts.stream(), this::requireRows);
        return small.stream()
                .limit(counts.size())
                .map(filling -> filling.table().name())
                .collect(toSet());
    }

    private void fill(Filling filling, TableName target, int stream, SearchPath path) {
        if (filling.slices().isEmpty()) {
            return;
        }
        List<String> columns = filling.table().columns();
        boolean onSegments = feeding.onSegments(filling);
        requireRows(
                filling,
                redistributes(filling)
                        ? insertFromSegments(target, columns, stream, path)
                        : path.execute(
                                session,
                                CopySql.in(
                                        session.server(),
                                        target,
                                        columns,
                                        CopySql.program(reader(
                                                stream, onSegments ? CopySql.SEGMENT : "" + Topology.COORDINATOR)),
                                        filling.freeze(),
                                        onSegments)));
    }

    private void requireRows(Filling filling, long counted) {
        long expected =
                supply instanceof Supply.Arriving arriving ? arriving.inflow().rowsTaken(filling) : filling.rows();
        if (counted != expected) {
            throw Problem.DAMAGED.error(
                    filling.root(),
                    session.label() + " read " + Units.count(counted, "row") + " of "
                            + filling.table().name() + ", the manifest says " + Units.count(expected));
        }
    }

    private long insertFromSegments(TableName target, List<String> columns, int stream, SearchPath path) {
        Map<String, String> types = new HashMap<>();
        session.forEach(
                "select attname, format_type(atttypid, atttypmod) from pg_attribute where attrelid = ?::text::regclass and attnum > 0",
                row -> types.put(row.getString(1), row.getString(2)),
                target.sql());
        session.execute("create external web temp table duet_slices ("
                + columns.stream()
                        .map(column -> Sql.identifier(column) + " " + types.get(column))
                        .collect(joining(", "))
                + ") execute " + Sql.literal(reader(stream, "$GP_SEGMENT_ID")) + " on all format 'text' encoding "
                + Sql.literal(session.server().encoding()));
        long counted = path.execute(
                session,
                "insert into " + target.sql() + " (" + Sql.identifiers(columns) + ")"
                        + (session.server().atLeast(12) ? " overriding system value" : "")
                        + " select * from pg_temp.duet_slices");
        session.execute("drop external web table pg_temp.duet_slices");
        return counted;
    }

    private String reader(int stream, String segment) {
        return Pipe.reader(Pipe.path(agents.spool(), job.id(), stream, segment));
    }
}
