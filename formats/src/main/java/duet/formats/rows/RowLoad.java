package duet.formats.rows;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import duet.formats.Filling;
import duet.formats.Loader;
import duet.formats.Misplaced;
import duet.formats.Supply;
import duet.formats.Workplace;
import duet.model.DuetException;
import duet.model.Pages;
import duet.model.Piece;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Topology;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.transport.host.Pipe;
import duet.warehouse.CopySql;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.SqlErrors;
import duet.warehouse.load.CopyIn;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Has the server read slices, and compares its row counts with the manifest's. */
public final class RowLoad implements Loader {
    private static final String MISPLACED_ROW = "23000";
    /** Each part's statement lists its columns, and that counts like this many chunks. */
    private static final int PART_WEIGHT = 16;

    private final Workplace place;
    private final Session session;
    private final Supply supply;
    private final Set<TableName> redistributed;

    public RowLoad(Workplace place, Supply supply, Set<TableName> redistributed) {
        this.place = place;
        this.session = place.session();
        this.supply = supply;
        this.redistributed = redistributed;
    }

    @Override
    public boolean canFreeze(Filling filling) {
        return filling.table().storage() == Storage.HEAP && !redistributes(filling);
    }

    @Override
    public void load(List<Filling> fillings, Targets targets) {
        Pages.of(
                        fillings,
                        filling -> PART_WEIGHT
                                + (onSegments(filling) ? place.topology().segments() : 0)
                                + filling.slices().stream()
                                        .mapToLong(Piece::chunkCount)
                                        .sum(),
                        Piece.CHUNKS_PER_PAGE)
                .forEach(page -> load(page, targets, new Feeding(place, supply)));
    }

    private boolean onSegments(Filling filling) {
        return filling.isPerSegment() && place.topology().segments() > 0;
    }

    /** Whether the server must move these rows between segments, which a COPY cannot do. */
    private boolean redistributes(Filling filling) {
        return onSegments(filling)
                && (filling.sourceSegments() != place.topology().segments() || redistributed.contains(filling.root()));
    }

    private void load(List<Filling> fillings, Targets targets, Feeding feeding) {
        Map<TableName, SearchPath> paths = SearchPath.of(
                session,
                fillings.stream()
                        .map(Filling::table)
                        .filter(table -> !table.storage().isStaged())
                        .map(StoredTable::name)
                        .toList());
        Set<TableName> done = loadFromFiles(
                feeding,
                fillings.stream()
                        .filter(filling -> !paths.containsKey(filling.table().name()))
                        .toList());
        List<Filling> piped = fillings.stream()
                .filter(filling -> !done.contains(filling.table().name()))
                .toList();
        if (piped.stream().anyMatch(this::redistributes)) {
            session.pinSettingsBehindMotions();
        }
        List<Integer> streams = piped.stream()
                .map(filling -> feeding.pipe(filling, onSegments(filling)))
                .toList();
        feeding.start();
        Streams.forEachPair(piped.stream(), streams.stream(), (filling, stream) -> {
            try {
                SearchPath path = paths.getOrDefault(filling.table().name(), SearchPath.PINNED);
                targets.load(filling.table(), target -> fill(filling, target, stream, path));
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
    private Set<TableName> loadFromFiles(Feeding feeding, List<Filling> fillings) {
        List<Filling> small = fillings.stream()
                .filter(filling -> !filling.slices().isEmpty()
                        && !onSegments(filling)
                        && !filling.table().storage().isStaged()
                        && !filling.isOpen()
                        && !filling.format().binary()
                        && filling.rawBytes() < place.smallTableBytes())
                .toList();
        List<String> files = feeding.unpack(small);
        List<Long> counts;
        try {
            counts = CopyIn.fromFiles(
                    session,
                    Lists.transform(
                            small, filling -> copy(filling, filling.table().name())),
                    files);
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
        CopyIn copy = copy(filling, target);
        if (redistributes(filling)) {
            requireRows(filling, copy.redistributing(session, path, reader(stream, CopyIn.SEGMENT_VARIABLE)));
        } else if (onSegments(filling)) {
            requireRows(filling, copy.onSegments(session, path, reader(stream, CopySql.SEGMENT)));
        } else {
            requireRows(filling, copy.fromProgram(session, path, reader(stream, "" + Topology.COORDINATOR)));
        }
    }

    private static CopyIn copy(Filling filling, TableName target) {
        return new CopyIn(target, filling.table().columns(), filling.format().binary(), filling.freeze());
    }

    private void requireRows(Filling filling, long counted) {
        filling.requireRows(
                session.label(),
                counted,
                filling.rows() + supply.inflow().rowsTaken(filling.table().name()));
    }

    private String reader(int stream, String segment) {
        return Pipe.reader(Pipe.path(place.agents().spool(), place.job().id(), stream, segment));
    }
}
