package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;

import duet.model.TableName;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A view that is yet to be created in this transaction.
 *
 * @param primary how the primary defines it, if that is known
 * @param local how the standby defined it before it was dropped, if it had it
 * @param rows a temporary table with the rows that a materialized view had
 */
record PendingView(
        @Nullable Shape primary,
        @Nullable Shape local,
        @Nullable TableName rows) {
    Shape preferred() {
        return requireNonNull(primary != null ? primary : local);
    }

    TableName name() {
        return preferred().name();
    }

    /**
     * Gives a recreated materialized view its old rows back if they still fit. It never computes any: the views under it
     * still belong to Duet's role, and would lend the query its rights.
     */
    void refill(Standby standby, Shape createdAs, Report report) {
        if (createdAs.storedTables().isEmpty()) {
            return;
        }
        Relation now =
                ShapeReader.read(standby.session(), List.of(name())).get(0).root();
        if (rows != null && local != null && new Likeness(standby, now, local.root()).holds()) {
            MatviewRows.moveInto(standby, name(), rows);
            return;
        }
        String note = name()
                + " was defined anew, and cannot be read until it is copied or its owner runs REFRESH MATERIALIZED VIEW.";
        if (primary == null) {
            report.note(note);
        } else {
            report.followUp(name(), note);
        }
    }
}
