package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.warehouse.change.LargeObjects;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** A load's changes to definitions, begun by {@link Reshaper} and waiting for the rows. */
public final class Reshaping {
    private final Standby standby;
    private final Report report;
    private final Revival revival;
    private final List<Shape> wanted;
    private final Map<TableName, Shape> wantedByName;
    private final List<Shape> altered;
    private final Set<TableName> created;
    private final Set<TableName> reduced;

    Reshaping(
            Standby standby,
            Report report,
            Revival revival,
            List<Shape> wanted,
            List<Shape> altered,
            Set<TableName> created,
            Set<TableName> reduced) {
        this.reduced = Set.copyOf(reduced);
        this.standby = standby;
        this.report = report;
        this.revival = revival;
        this.wanted = wanted;
        this.wantedByName = Maps.uniqueIndex(wanted, Shape::name);
        this.altered = altered;
        this.created = Set.copyOf(created);
    }

    /** The tables whose old rows an older snapshot would miss or misread: they have lost a leaf, or were rebuilt or altered. */
    public Set<TableName> reduced() {
        return reduced;
    }

    /** After {@link #finish}, the materialized views that older snapshots would see empty. */
    public Set<TableName> unfrozenViews() {
        return revival.unfrozen();
    }

    /** Runs a load of these tables, during which the server takes the primary's rows as they are. */
    public void withoutRestraints(List<StoredTable> tables, boolean anyValues, Runnable load) {
        Restraints.liftDuring(standby, wanted, tables, anyValues, load);
    }

    /** Runs a load of these truncated tables, and builds their indexes afterwards. */
    public void withLateIndexes(List<TableName> tables, Runnable load) {
        LateIndexes.buildAfter(standby, tables, load);
    }

    /** The stored tables that this transaction has created or emptied, or found unpopulated. Any other still has its old rows. */
    public Set<TableName> created() {
        return created;
    }

    /**
     * Calls back with the table to COPY into. That is the stored table itself, except for a staged one, whose
     * old rows are all replaced by those copied.
     */
    public void load(StoredTable table, Consumer<TableName> copyInto) {
        if (table.storage() == Storage.MATERIALIZED_VIEW) {
            MatviewRows.load(
                    standby, requireNonNull(wantedByName.get(table.name())).root(), copyInto);
        } else if (table.storage() == Storage.LARGE_OBJECTS) {
            LargeObjects.load(standby.session(), table.name(), copyInto);
        } else {
            copyInto.accept(table.name());
        }
    }

    /** Adds what comes after the rows: indexes, constraints, grants, links and the values of sequences. */
    public ReshapeOutcome finish() {
        converge(
                altered.stream().filter(shape -> !revival.creates(shape.name())).toList());
        converge(revival.finish());
        Operators.requireSameMeaning(
                standby.session(),
                altered.stream()
                        .filter(shape -> wantedByName.containsKey(shape.name()))
                        .toList());
        Sequences.set(
                standby.session(),
                wanted.stream()
                        .flatMap(shape -> shape.sequenceValues().stream())
                        .toList());
        return report.outcome();
    }

    private void converge(List<Shape> shapes) {
        new Convergence(standby, report, shapes, wantedByName.keySet()).run();
    }

    /** Whether readers may already be waiting for this transaction. */
    public boolean holdsLocks() {
        return !altered.isEmpty();
    }
}
