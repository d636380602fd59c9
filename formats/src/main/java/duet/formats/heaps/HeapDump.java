package duet.formats.heaps;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import duet.formats.Dumper;
import duet.formats.Workplace;
import duet.formats.rows.RowDump;
import duet.model.ChunkKind;
import duet.model.Cut;
import duet.model.Format;
import duet.model.Json;
import duet.model.Part;
import duet.model.PartChange;
import duet.model.Piece;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Storage;
import duet.warehouse.Session;
import duet.warehouse.change.Fingerprints;
import duet.warehouse.change.Physical;
import duet.warehouse.dump.BinaryCopy;
import duet.warehouse.heaps.Churn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sends of a large heap only what has changed, or else all its rows in the fastest way. Other parts go as text. */
public final class HeapDump implements Dumper {
    /** Of the baselines that wait for the locks' release. */
    private static final int MOST_UNSAVED_BYTES = 8 << 20;

    private final Workplace place;
    private final RowDump rows;
    private final RowDump keys;
    private final @Nullable Baselines baselines;
    private final List<Runnable> afterCopy = new ArrayList<>();
    private final Map<TableName, Long> counted = new HashMap<>();
    private final Map<TableName, Long> keyLines = new HashMap<>();
    private final List<Runnable> unsaved = new ArrayList<>();
    private long unsavedBytes;
    private boolean anyDelta;

    public HeapDump(Workplace place, RowDump rows, @Nullable Baselines baselines) {
        this.place = place;
        this.rows = rows;
        this.baselines = baselines;
        keys = new RowDump(place);
    }

    /** A restore could not take the rows from before a clean-up past the constraint that came after it. */
    public static boolean mayCarry(Session session, Order order, Part same) {
        return !(same.format() instanceof Format.HeapRows heap)
                || heap.chain() == null
                || new HeapChange(session, order).suits(same);
    }

    @Override
    public Map<TableName, Plan> plan(List<Order> orders) {
        return orders.stream()
                .collect(toMap(Order::name, order -> isLargeHeap(order) ? plan(order) : rows.plan(order)));
    }

    /** A load cannot start on a delta before it has all its keys. */
    @Override
    public Optional<ListMultimap<TableName, Piece>> outline() {
        return anyDelta ? Optional.empty() : rows.outline();
    }

    @Override
    public Map<TableName, Long> copy(@Nullable Consumer<Cut> onCut) {
        keyLines.putAll(keys.copy(null));
        counted.putAll(rows.copy(onCut));
        afterCopy.forEach(Runnable::run);
        return counted;
    }

    @Override
    public ListMultimap<TableName, Piece> pieces() {
        save();
        ListMultimap<TableName, Piece> pieces = ArrayListMultimap.create(keys.pieces());
        pieces.putAll(rows.pieces());
        return pieces;
    }

    private boolean isLargeHeap(Order order) {
        Physical source = order.source();
        return source.table().storage() == Storage.HEAP
                && source.bytes() >= place.smallTableBytes()
                && order.whyRows() == null;
    }

    private Plan plan(Order order) {
        ChunkKind kind = BinaryCopy.suits(place.session(), order.source()) ? ChunkKind.BINARY : ChunkKind.TEXT;
        Baselines kept = baselines;
        if (kept == null || order.fingerprint() == null || Fingerprints.hidesChanges(order.source())) {
            return planWhole(order, kind, null);
        }
        HeapChange change = new HeapChange(place.session(), order);
        HeapChange.Verdict verdict = order.base()
                .filter(base -> base.format() instanceof Format.HeapRows
                        && base.format().binary() == (kind == ChunkKind.BINARY))
                .flatMap(base -> kept.find(order.name(), requireNonNull(base.fingerprint()))
                        .map(stored -> change.since(base, Json.read(stored, Baseline.class))))
                .orElse(new HeapChange.Whole(null));
        if (verdict instanceof HeapChange.Delta delta) {
            remember(order, change.takeBaseline(true).orElseThrow());
            return planDelta(order, kind, delta);
        }
        Optional<Baseline> known = change.takeBaseline(false);
        known.ifPresent(baseline -> remember(order, baseline));
        if (known.isEmpty()) {
            // The standby can load meanwhile.
            afterCopy.add(() -> remember(order, change.scanBaseline(counted.getOrDefault(order.name(), 0L))));
        }
        return planWhole(order, kind, ((HeapChange.Whole) verdict).why());
    }

    private Plan planWhole(Order order, ChunkKind kind, @Nullable String why) {
        rows.planRows(order, kind, null, true, List.of());
        return Plan.adding(new Format.HeapRows(kind == ChunkKind.BINARY, null, why), Optional.empty());
    }

    private Plan planDelta(Order order, ChunkKind kind, HeapChange.Delta delta) {
        anyDelta = true;
        Churn churn = delta.churn();
        Physical source = order.source();
        List<Piece> earlier = delta.base().slices();
        long added = churn.added();
        long removed = churn.removed();
        long lines = churn.keyLines();
        if (removed > 0) {
            keys.planKeys(order, churn.keysQuery());
        }
        if (added > 0) {
            // On the segments, an ordinary role's table could be read only under a lock that holds up its updates.
            boolean many = source.reader().isDirect(place.session())
                    && (double) added / Math.max(1, delta.base().rows()) * source.bytes() >= place.smallTableBytes();
            rows.planRows(order, kind, delta.isNew(), many, earlier);
        }
        afterCopy.add(() -> {
            if (counted.getOrDefault(order.name(), 0L) != added || keyLines.getOrDefault(order.name(), 0L) != lines) {
                throw Problem.INCOMPLETE.error(
                        order.root(), "two scans under one snapshot found other changes in " + order.name());
            }
            counted.put(order.name(), added - removed);
        });
        return new Plan(
                new Format.HeapRows(kind == ChunkKind.BINARY, delta.chain(), null),
                removed > 0 ? new PartChange.Delta(earlier.size()) : new PartChange.Appended(earlier.size()),
                earlier);
    }

    private void remember(Order order, Baseline baseline) {
        String stored = Json.write(baseline);
        unsaved.add(() -> requireNonNull(baselines)
                .keep(
                        order.name(),
                        requireNonNull(order.fingerprint()),
                        order.base().map(Part::fingerprint).orElse(null),
                        stored));
        unsavedBytes += stored.length();
        if (unsavedBytes > MOST_UNSAVED_BYTES) {
            save();
        }
    }

    private void save() {
        unsaved.forEach(Runnable::run);
        unsaved.clear();
        unsavedBytes = 0;
    }
}
