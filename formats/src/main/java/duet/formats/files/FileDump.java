package duet.formats.files;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import duet.formats.Dumper;
import duet.formats.Listing;
import duet.formats.Workplace;
import duet.formats.rows.RowDump;
import duet.model.Cut;
import duet.model.Format;
import duet.model.PartChange;
import duet.model.Piece;
import duet.model.Problem;
import duet.model.Slice;
import duet.model.TableName;
import duet.model.Units;
import duet.model.files.FileMark;
import duet.warehouse.files.FileLists;
import duet.warehouse.files.RemovedRows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sends append-optimized parts as their files where that is safe and faster, and leaves all else to go as rows. */
public final class FileDump implements Dumper {
    private final Workplace place;
    private final RowDump rows;
    private final Dumper others;
    private final ListMultimap<TableName, Piece> pieces = ArrayListMultimap.create();
    private final Map<TableName, Long> added = new HashMap<>();
    private final List<Removal> removals = new ArrayList<>();

    private record Removal(Order order, int rows) {}

    /** {@code others} takes all other parts, and copies what is planned with {@code rows}. */
    public FileDump(Workplace place, RowDump rows, Dumper others) {
        this.others = others;
        this.place = place;
        this.rows = rows;
    }

    @Override
    public Map<TableName, Plan> plan(List<Order> orders) {
        FileChoice choice = new FileChoice(place, orders);
        Multiset<TableName> changed = HashMultiset.create(Lists.transform(orders, Order::root));
        Map<TableName, String> reasons = new HashMap<>(choice.reasons());
        Map<TableName, Plan> plans = new HashMap<>();
        for (List<FileChoice.Chosen> page : choice.pages()) {
            page.forEach(part -> reasons.put(part.order().name(), "an agent cannot reach its files"));
            for (FilePage.Copied copied : new FilePage(place, page).copy()) {
                Order order = copied.part().order();
                plans.put(order.name(), planOf(copied, FileMark.BUDGET / changed.count(order.root())));
            }
        }
        if (!plans.isEmpty()) {
            FileLists.requireStillLocked(place.session());
        }
        plans.putAll(others.plan(orders.stream()
                .filter(order -> !plans.containsKey(order.name()))
                .map(order -> reasons.containsKey(order.name()) ? order.asRows(reasons.get(order.name())) : order)
                .toList()));
        return plans;
    }

    /** Files are in the spool before a load could have begun. */
    @Override
    public Optional<ListMultimap<TableName, Piece>> outline() {
        return added.isEmpty() ? others.outline() : Optional.empty();
    }

    @Override
    public Map<TableName, Long> copy(@Nullable Consumer<Cut> onCut) {
        Map<TableName, Long> counted = new HashMap<>(others.copy(onCut));
        for (Removal removal : removals) {
            Order order = removal.order();
            long found = counted.getOrDefault(order.name(), 0L);
            if (found != removal.rows()) {
                throw Problem.INCOMPLETE.error(
                        order.root(),
                        "the server found " + Units.count(found, "deleted row") + " in " + order.name()
                                + ", its visibility map has " + Units.count(removal.rows()));
            }
            counted.put(order.name(), -found);
        }
        added.forEach((part, count) -> counted.merge(part, count, Long::sum));
        return counted;
    }

    @Override
    public ListMultimap<TableName, Piece> pieces() {
        pieces.putAll(others.pieces());
        return pieces;
    }

    private Plan planOf(FilePage.Copied copied, int budget) {
        Order order = copied.part().order();
        Plan plan = Plan.adding(
                new Format.SegmentFiles(copied.part().fit().layout(), FileMark.within(budget, copied.marks())),
                copied.growth().map(Growth::base));
        pieces.putAll(order.name(), Listing.of(place, order, plan.earlier(), copied.slices()));
        added.put(order.name(), copied.slices().stream().mapToLong(Slice::rows).sum());
        List<RemovedRows.Place> gone = copied.growth().map(Growth::removed).orElse(List.of());
        if (gone.isEmpty()) {
            return plan;
        }
        rows.planDeleted(order, RemovedRows.at(gone), plan.earlier());
        removals.add(new Removal(order, gone.size()));
        return new Plan(plan.format(), new PartChange.Delta(plan.earlier().size()), plan.earlier());
    }
}
