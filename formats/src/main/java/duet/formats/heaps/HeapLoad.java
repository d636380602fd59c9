package duet.formats.heaps;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import duet.formats.Filling;
import duet.formats.Loader;
import duet.model.DuetException;
import duet.model.Format;
import duet.model.Piece;
import duet.model.Problem;
import duet.model.RowKey;
import duet.model.TableName;
import duet.model.Units;
import duet.model.shape.Column;
import duet.model.shape.StoredTable;
import duet.warehouse.Session;
import duet.warehouse.TemporaryTables;
import duet.warehouse.heaps.RowKeys;
import duet.warehouse.heaps.Tally;
import duet.warehouse.load.LoadSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Takes a heap through its deltas, and compares its count and keys with the primary's. All else is just rows to load. */
public final class HeapLoad implements Loader {
    private final Session session;
    private final Loader rows;
    private final RowKeys keys;

    public HeapLoad(Session session, Loader rows) {
        this.session = session;
        this.rows = rows;
        keys = new RowKeys(session);
    }

    /** An older snapshot would see the frozen rows, but not that some were deleted again. */
    @Override
    public boolean canFreeze(Filling filling) {
        return !filling.removesRows() && rows.canFreeze(filling);
    }

    @Override
    public void load(List<Filling> fillings, Targets targets) {
        rows.load(
                fillings.stream().filter(filling -> chainOf(filling).isEmpty()).toList(), targets);
        for (Filling filling : fillings) {
            try {
                chainOf(filling).ifPresent(chain -> follow(filling, chain));
            } catch (DuetException e) {
                throw e.about(filling.root());
            }
        }
    }

    /** Puts all of a part's rows in a temporary table, which needs no user's type, and returns its name. */
    public TableName stage(Filling filling) {
        Map<String, Column> columns = Maps.uniqueIndex(filling.relation().columns(), Column::name);
        StoredTable staged = TemporaryTables.create(
                session,
                "duet_plain",
                Maps.toMap(
                        filling.table().columns(),
                        name -> filling.format().binary()
                                ? requireNonNull(columns.get(name)).type().replaceFirst("(?s) COLLATE .*", "")
                                : "text"));
        load(List.of(filling.into(staged, filling.format(), filling.slices())), Targets.DIRECT);
        return staged.name();
    }

    private void follow(Filling filling, Format.HeapRows.Chain chain) {
        for (List<Piece> step : stepsOf(filling)) {
            if (filling.format().removes(step.get(0))) {
                LoadSettings.waitingForCatalogs(session, () -> remove(filling, chain.key(), step));
            } else {
                rows.load(List.of(filling.into(filling.table(), filling.format(), step)), Targets.DIRECT);
            }
        }
        Tally found = Tally.of(session, filling.table(), chain.key());
        if (!found.equals(new Tally(chain.rows(), chain.digest()))) {
            throw Problem.INCOMPLETE.error("after its delta " + filling.table().name() + " has "
                    + Units.count(found.rows(), "row") + " on " + session.label()
                    + (found.rows() == chain.rows()
                            ? ", but other keys than on the primary"
                            : ", the primary had " + Units.count(chain.rows())));
        }
    }

    private void remove(Filling filling, RowKey key, List<Piece> pieces) {
        long expected = -filling.format().rowsIn(pieces);
        long removed = keys.remove(
                filling.table().name(),
                key,
                list -> rows.load(
                        List.of(filling.into(list, new Format.CopyText(null, null), pieces)), Targets.DIRECT));
        if (removed != expected) {
            throw Problem.INCOMPLETE.error("a delta has taken " + Units.count(removed, "row") + " from "
                    + filling.table().name() + " on " + session.label() + ", the manifest says "
                    + Units.count(expected));
        }
    }

    /** Neighbouring pieces of rows share a statement, unless they came different ways. */
    private static List<List<Piece>> stepsOf(Filling filling) {
        List<List<Piece>> steps = new ArrayList<>();
        Piece last = null;
        for (Piece piece : filling.slices()) {
            if (last == null
                    || filling.format().removes(last)
                    || filling.format().removes(piece)
                    || last.isPerSegment() != piece.isPerSegment()) {
                steps.add(new ArrayList<>());
            }
            steps.get(steps.size() - 1).add(piece);
            last = piece;
        }
        return steps;
    }

    private static Optional<Format.HeapRows.Chain> chainOf(Filling filling) {
        return filling.format() instanceof Format.HeapRows heap ? Optional.ofNullable(heap.chain()) : Optional.empty();
    }
}
