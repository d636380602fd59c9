package duet.formats.heaps;

import static java.util.Objects.requireNonNull;

import duet.formats.Dumper;
import duet.model.Format;
import duet.model.Part;
import duet.model.RowKey;
import duet.warehouse.Session;
import duet.warehouse.heaps.Buckets;
import duet.warehouse.heaps.Churn;
import duet.warehouse.heaps.Horizon;
import duet.warehouse.heaps.Tally;
import duet.warehouse.heaps.UniqueKey;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Compares one heap with the last dump of it, and decides whether a delta will do. */
final class HeapChange {
    /** Past this share of the rows, changing them under the indexes takes longer than loading all and building those. */
    private static final int MOST_CHANGED_SHARE = 3;

    /** How many times its rows a restore may have to load, where a key counts as a quarter of one. */
    private static final double LONGEST_CHAIN = 1.5;

    private static final int KEYS_PER_ROW = 4;

    private final Session session;
    private final Dumper.Order order;
    private final UniqueKey key;
    private final String rules;
    private @Nullable Baseline compared;

    /** What came of the comparison. */
    sealed interface Verdict {}

    record Whole(@Nullable String why) implements Verdict {}

    record Delta(Part base, Churn churn, String isNew, Format.HeapRows.Chain chain) implements Verdict {}

    HeapChange(Session session, Dumper.Order order) {
        this.session = session;
        this.order = order;
        key = UniqueKey.of(session, order.source());
        rules = Baseline.rulesOf(requireNonNull(order.relation()), key);
    }

    /** Whether the table's present constraints are known to admit every state of this part's chain. */
    boolean suits(Part part) {
        return !(part.format() instanceof Format.HeapRows heap)
                || heap.chain() == null
                || heap.chain().rules().equals(rules);
    }

    Verdict since(Part base, Baseline earlier) {
        if (!earlier.rules().equals(rules) || !suits(base)) {
            return new Whole("its constraints or indexes have changed");
        }
        Horizon.Step step = Horizon.take(session, order.source(), earlier.horizon());

        String isNew = step.isNew();
        if (isNew == null) {
            return new Whole("its last version is too many transactions ago");
        }
        RowKey sql = key.in(earlier.buckets().size());
        Format.HeapRows.Chain chain = ((Format.HeapRows) base.format()).chain();
        if (chain != null && !chain.key().equals(sql)) {
            return new Whole("a full copy that was not delivered has replaced its buckets");
        }
        Churn churn = new Churn(session, order.source(), sql, isNew, earlier.buckets());
        compared = new Baseline(rules, step.now(), churn.now());
        Tally now = churn.now().total();
        Optional<String> obstacle = obstacle(base, churn, now.rows());
        if (obstacle.isPresent()) {
            return new Whole(obstacle.get());
        }
        Map<String, Long> removed = new TreeMap<>(chain == null ? Map.of() : chain.removed());
        if (churn.removed() > 0) {
            removed.put(order.folder().toString(), churn.removed());
        }
        return new Delta(base, churn, isNew, new Format.HeapRows.Chain(sql, rules, removed, now.rows(), now.digest()));
    }

    /** The comparison's own, which it then lets go of. A delta keeps its chain's buckets, and a new chain needs enough of them. */
    Optional<Baseline> takeBaseline(boolean ofDelta) {
        Optional<Baseline> taken = Optional.ofNullable(compared)
                .filter(now ->
                        ofDelta || key.columns().isEmpty() || now.buckets().areEnough());
        compared = null;
        return taken;
    }

    Baseline scanBaseline(long rows) {
        return new Baseline(
                rules,
                Horizon.take(session, order.source(), null).now(),
                Buckets.of(session, order.source(), key, rows));
    }

    private Optional<String> obstacle(Part base, Churn churn, long rows) {
        if (churn.isDoubtful() || base.rows() - churn.removed() + churn.added() != rows) {
            return Optional.of("its old rows do not agree with its last version");
        }
        if (churn.removed() > 0 && key.columns().isEmpty()) {
            return Optional.of("it has no unique key, and has not only grown");
        }
        if (churn.added() + churn.removed() / 2 > rows / MOST_CHANGED_SHARE) {
            return Optional.of("much of it has changed");
        }
        long carried = churn.added()
                + churn.listedKeys() / KEYS_PER_ROW
                + base.slices().stream()
                        .mapToLong(piece -> piece.rows() / (base.format().removes(piece) ? KEYS_PER_ROW : 1))
                        .sum();
        return carried > LONGEST_CHAIN * rows ? Optional.of("its deltas have added up") : Optional.empty();
    }
}
