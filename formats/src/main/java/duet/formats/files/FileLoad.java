package duet.formats.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Streams;
import duet.formats.Filling;
import duet.formats.Loader;
import duet.formats.Supply;
import duet.formats.Workplace;
import duet.model.DuetException;
import duet.model.Format;
import duet.model.Pages;
import duet.model.Piece;
import duet.model.Problem;
import duet.model.Slice;
import duet.model.TableName;
import duet.model.Units;
import duet.model.files.FileLayout;
import duet.model.files.StoredFile;
import duet.model.shape.Placement;
import duet.model.shape.Relation;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.SqlErrors;
import duet.warehouse.files.Blueprint;
import duet.warehouse.files.Intake;
import duet.warehouse.files.PlainTable;
import duet.warehouse.files.RemovedRows;
import duet.warehouse.files.Scaffold;
import duet.warehouse.load.LoadSettings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Has the server read slices of files through a temporary table, while the agents join the next ones. */
public final class FileLoad implements Loader {
    /** What each segment's spool holds joined for one statement, unless a single slice is larger. */
    private static final long PAGE_BYTES = Attachment.MOST_ROUNDS << 20;

    /** The server's own faults and limits, and bad values other than an enum's missing label. Rows may well get past them. */
    private static final Pattern BEYOND_FILES = Pattern.compile("XX...|54...|22(?!P02)...");

    private final Workplace place;
    private final Session session;
    private final Supply supply;
    private final Loader rows;

    /** {@code rows} loads COPY text. */
    public FileLoad(Workplace place, Supply supply, Loader rows) {
        this.place = place;
        this.session = place.session();
        this.supply = supply;
        this.rows = rows;
    }

    @Override
    public boolean canFreeze(Filling filling) {
        return false;
    }

    @Override
    public void load(List<Filling> fillings, Targets targets) {
        LoadSettings.waitingForCatalogs(session, () -> load(fillings));
    }

    private void load(List<Filling> fillings) {
        Map<TableName, Intake> intakes =
                Intake.of(session, Lists.transform(fillings, Filling::table), Lists.transform(fillings, Filling::root));
        Map<Boolean, List<Filling>> chained = fillings.stream()
                .collect(partitioningBy(filling -> filling.format().undoesSomeOf(filling.slices())));
        fill(requireNonNull(chained.get(false)), intakes);
        // Rows that it has lost on the way need not meet today's constraints.
        for (Filling filling : requireNonNull(chained.get(true))) {
            filling.requireRows(
                    session.label(),
                    stage(filling)
                            .pourInto(requireNonNull(intakes.get(filling.table().name()))),
                    filling.rows());
        }
    }

    /** Puts all of a part's rows in a temporary table. */
    public PlainTable stage(Filling filling) {
        PlainTable plain = new PlainTable(session, filling.relation(), layoutOf(filling));
        Relation relation = plain.relation();
        StoredTable table = relation.stored().orElseThrow();
        fill(
                List.of(new Filling(filling.root(), relation, table, filling.format(), filling.slices(), 0, false)),
                Map.of(table.name(), new Intake(table, SearchPath.PINNED, null)));
        return plain;
    }

    /** Whatever a chain has removed, it had added before, so all additions can go first. */
    private void fill(List<Filling> fillings, Map<TableName, Intake> intakes) {
        Function<Filling, Intake> intakeOf =
                filling -> requireNonNull(intakes.get(filling.table().name()));
        Multimaps.index(Iterables.filter(fillings, Filling::isPerSegment), this::blueprintOf)
                .asMap()
                .forEach((blueprint, alike) -> blaming(alike, () -> {
                    Scaffold scaffold = new Scaffold(session, blueprint);
                    for (List<Filling> some : Pages.of(
                            alike,
                            filling -> filling.slices().stream()
                                    .mapToLong(Piece::chunkCount)
                                    .sum(),
                            Piece.CHUNKS_PER_PAGE)) {
                        add(scaffold, some.stream().flatMap(this::roundsOf).toList(), intakeOf);
                    }
                }));
        fillings.stream()
                .filter(Filling::removesRows)
                .forEach(filling -> blaming(
                        List.of(filling),
                        () -> remove(filling, intakeOf.apply(filling).path())));
    }

    private static void blaming(Collection<Filling> fillings, Runnable work) {
        try {
            work.run();
        } catch (DuetException e) {
            throw (BEYOND_FILES.matcher(SqlErrors.stateOf(e)).matches() ? e.as(Problem.WANTS_ROWS) : e)
                    .aboutTheOnly(fillings.stream().map(Filling::root).toList());
        }
    }

    private Blueprint blueprintOf(Filling filling) {
        int width = place.topology().segments();
        return Blueprint.of(
                filling.relation(),
                layoutOf(filling),
                filling.sourceSegments() == width && filling.table().segments() == width);
    }

    private static FileLayout layoutOf(Filling filling) {
        return ((Format.SegmentFiles) filling.format()).layout();
    }

    private Stream<Attachment.Round> roundsOf(Filling filling) {
        ListMultimap<Integer, Slice> bySegment = Multimaps.index(
                filling.slices().stream()
                        .filter(Piece::isPerSegment)
                        .flatMap(piece -> piece.open(supply.lists(place)).stream())
                        .iterator(),
                slice -> place.topology().segmentFor(slice.segment()));
        List<Attachment.Round> rounds = new ArrayList<>();
        Multimaps.asMap(bySegment).forEach((segment, slices) -> {
            for (int round = 0; round < slices.size(); round++) {
                if (round == rounds.size()) {
                    rounds.add(new Attachment.Round(filling, new TreeMap<>()));
                }
                rounds.get(round).slices().put(segment, slices.get(round));
            }
        });
        return rounds.stream();
    }

    private void add(Scaffold scaffold, List<Attachment.Round> rounds, Function<Filling, Intake> intakeOf) {
        List<List<Attachment.Round>> pages = Pages.of(
                rounds, round -> Math.max(round.bytesPerSegment(), PAGE_BYTES / Attachment.MOST_ROUNDS), PAGE_BYTES);
        IntFunction<Attachment> attach = turn -> new Attachment(place, supply, scaffold, pages.get(turn), turn);
        Attachment next = attach.apply(0);
        for (int turn = 0; turn < pages.size(); turn++) {
            Attachment present = next;
            if (present.obstacle().isPresent() && turn > 0) {
                // The page before it was still in the spool.
                present.detach();
                present = attach.apply(turn);
            }
            for (String obstacle : present.obstacle().stream().toList()) {
                throw Problem.WANTS_ROWS.error(session.label() + " cannot load files: " + obstacle);
            }
            next = turn + 1 < pages.size() ? attach.apply(turn + 1) : present;
            insert(scaffold, pages.get(turn), present.files(), intakeOf);
            present.detach();
        }
    }

    private void insert(
            Scaffold scaffold,
            List<Attachment.Round> page,
            List<List<StoredFile>> files,
            Function<Filling, Intake> intakeOf) {
        List<List<Integer>> byPart = List.copyOf(Multimaps.asMap(Multimaps.index(
                        IntStream.range(0, page.size()).iterator(),
                        round -> page.get(round).filling().table().name()))
                .values());
        List<Long> counts = scaffold.insert(Lists.transform(byPart, rounds -> {
            Filling filling = page.get(rounds.get(0)).filling();
            return new Scaffold.Insertion(
                    intakeOf.apply(filling),
                    rounds.stream().flatMap(round -> files.get(round).stream()).toList());
        }));
        Streams.forEachPair(
                byPart.stream(),
                counts.stream(),
                (rounds, counted) -> page.get(rounds.get(0))
                        .filling()
                        .requireRows(
                                session.label(),
                                counted,
                                rounds.stream()
                                        .mapToLong(round -> page.get(round).rows())
                                        .sum()));
    }

    private void remove(Filling filling, SearchPath path) {
        List<Piece> removed =
                filling.slices().stream().filter(filling.format()::removes).toList();
        long deleted = RemovedRows.delete(
                session,
                filling.relation(),
                layoutOf(filling),
                path,
                staging -> rows.load(
                        List.of(filling.into(
                                new StoredTable(
                                        staging,
                                        filling.table().columns(),
                                        false,
                                        Storage.HEAP,
                                        Placement.REPLICATED,
                                        0),
                                new Format.CopyText(null, null),
                                removed)),
                        Targets.DIRECT));
        long expected = removed.stream().mapToLong(Piece::rows).sum();
        if (deleted != expected) {
            throw Problem.WANTS_ROWS.error(session.label() + " has found " + Units.count(deleted) + " of the "
                    + Units.count(expected, "row") + " that were deleted");
        }
    }
}
