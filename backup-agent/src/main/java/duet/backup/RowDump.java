package duet.backup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Streams;
import duet.backup.host.SliceDumper;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Problem;
import duet.model.Slice;
import duet.model.TableName;
import duet.model.Topology;
import duet.model.Units;
import duet.model.shape.Placement;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.transport.Agents;
import duet.transport.Job;
import duet.transport.host.Pipe;
import duet.warehouse.CopySql;
import duet.warehouse.Session;
import duet.warehouse.change.Physical;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Copies physical tables into the spools, one after the other and each on all segments at once. */
final class RowDump {
    private final Session session;
    private final Job job;
    private final Agents agents;
    private final Topology topology;
    private final long smallTableBytes;
    private final List<Planned> planned = new ArrayList<>();
    private final Map<TableName, Long> counted = new HashMap<>();
    private final ListMultimap<Integer, Planned> bySegment =
            MultimapBuilder.treeKeys().arrayListValues().build();
    private final Map<Integer, CompletableFuture<SliceDumper.Dumped>> replies = new TreeMap<>();

    private record Planned(
            TableName root,
            Physical source,
            Folder folder,
            int stream,
            boolean onSegment,
            @Nullable String filter) {
        TableName name() {
            return source.table().name();
        }
    }

    RowDump(Session session, Job job, Agents agents, Topology topology, long smallTableBytes) {
        this.smallTableBytes = smallTableBytes;
        this.session = session;
        this.job = job;
        this.agents = agents;
        this.topology = topology;
    }

    /** Whether a table goes on all segments at once, rather than as one slice through the coordinator. */
    boolean goesOnSegments(Physical source) {
        StoredTable table = source.table();
        return source.bytes() >= smallTableBytes
                && (table.placement() == Placement.HASH || table.placement() == Placement.RANDOM)
                && table.storage() != Storage.MATERIALIZED_VIEW
                && table.segments() == topology.segments()
                && !table.columns().isEmpty();
    }

    /** Plans to copy the rows that meet a filter, or all. */
    void add(TableName root, Physical source, Folder folder, @Nullable String filter) {
        boolean onSegment = goesOnSegments(source);
        Planned copy = new Planned(root, source, folder, job.nextStream(), onSegment, filter);
        planned.add(copy);
        (onSegment ? IntStream.range(0, topology.segments()) : IntStream.of(Topology.COORDINATOR))
                .forEach(segment -> bySegment.put(segment, copy));
    }

    /** Returns the rows that the server counted in each table. */
    Map<TableName, Long> copy() {
        job.makePipes(
                agents,
                topology,
                bySegment.entries().stream()
                        .map(entry -> pipe(entry.getValue(), entry.getKey()))
                        .toList());
        bySegment
                .asMap()
                .forEach((segment, copies) -> replies.put(
                        segment,
                        job.start(
                                agents,
                                topology.hostOf(segment),
                                new SliceDumper.DumpSlices(copies.stream()
                                        .map(copy -> new SliceDumper.Target(pipe(copy, segment), copy.folder()))
                                        .toList()))));
        for (Planned copy : planned) {
            String path = Pipe.path(
                    agents.spool(),
                    job.id(),
                    copy.stream(),
                    copy.onSegment() ? CopySql.SEGMENT : "" + Topology.COORDINATOR);
            try {
                counted.put(
                        copy.name(),
                        session.execute(CopySql.out(
                                session.server(),
                                copy.source().table(),
                                copy.filter(),
                                Pipe.writer(path),
                                copy.onSegment())));
                requireSameTable(copy.source());
            } catch (DuetException e) {
                throw (e.problem() == Problem.MISSING_PREREQUISITE ? replaced() : e).about(copy.root());
            }
        }
        return counted;
    }

    /** Waits for the agents, and checks that they got every row: the server takes a killed program for a success. */
    ListMultimap<TableName, Slice> slices() {
        ListMultimap<TableName, Slice> slices = ArrayListMultimap.create();
        replies.forEach((segment, reply) -> Streams.forEachPair(
                bySegment.get(segment).stream(), job.await(reply).chunks().stream(), (copy, chunks) -> {
                    if (!chunks.isEmpty()) {
                        slices.put(copy.name(), new Slice(segment, topology.hostOf(segment), chunks));
                    }
                }));
        for (Planned copy : planned) {
            long spooled =
                    slices.get(copy.name()).stream().mapToLong(Slice::rows).sum();
            long written = requireNonNull(counted.get(copy.name()));
            if (spooled != written) {
                throw Problem.FAILED.error(
                        copy.root(),
                        "the server wrote " + Units.count(written, "row") + " of " + copy.name() + ", the spool has "
                                + Units.count(spooled));
            }
        }
        return slices;
    }

    /** Locks stop neither a schema's rename nor, as it cannot be locked, a materialized view's refresh. */
    private void requireSameTable(Physical source) {
        boolean same = session.list(
                        "select relfilenode = pg_relation_filenode(oid) from pg_class where oid = ?::bigint::oid and oid = ?::text::regclass",
                        row -> row.getBoolean(1),
                        source.oid(),
                        source.table().name().sql())
                .contains(true);
        if (!same) {
            throw replaced();
        }
    }

    private static DuetException replaced() {
        return Problem.BUSY.error("it was replaced during the dump");
    }

    private Pipe pipe(Planned copy, int segment) {
        return new Pipe(job.id(), copy.stream(), segment);
    }
}
