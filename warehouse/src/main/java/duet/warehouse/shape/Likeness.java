package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import duet.model.shape.Column;
import duet.model.shape.Distribution;
import duet.model.shape.Relation;
import duet.model.shape.Structure;
import duet.warehouse.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Tells whether a local relation can be made into the wanted one without being rebuilt. */
record Likeness(Standby standby, Relation local, Relation wanted) {
    boolean holds() {
        return local.kind() == wanted.kind()
                && essence(local.structure(), local.structure().distribution())
                        .equals(essence(wanted.structure(), standby.distributionFor(wanted)))
                && sameColumns()
                && sameSource();
    }

    private boolean sameColumns() {
        // A view's columns follow from its query, and from tables that are refreshed in their own time.
        return wanted.kind() == Relation.Kind.VIEW
                || Lists.transform(local.columns(), Column::skeleton)
                        .equals(Lists.transform(wanted.columns(), Column::skeleton));
    }

    private boolean sameSource() {
        String source = wanted.structure().source();
        return Objects.equals(local.structure().source(), source)
                || (wanted.kind().isView() && printsLikeLocal(requireNonNull(source)));
    }

    /** A query does not always print back as it was written, so let the standby print the primary's. */
    private boolean printsLikeLocal(String query) {
        List<String> printed = new ArrayList<>();
        Session session = standby.session();
        standby.attempt(() -> {
            session.execute(Operators.resolving("CREATE TEMP VIEW duet_probe AS " + SqlText.faithful(query)));
            printed.add(session.one(
                    "select " + RelationRows.queryOf("'pg_temp.duet_probe'::regclass"), row -> row.getString(1)));
            session.execute("DROP VIEW pg_temp.duet_probe");
        });
        return printed.contains(local.structure().source());
    }

    private Structure essence(Structure structure, @Nullable Distribution distribution) {
        return new Structure(
                structure.unlogged() && !wanted.kind().isSequence(),
                structure.ofType(),
                structure.accessMethod(),
                structure.options().stream().sorted().toList(),
                structure.tablespace(),
                distribution,
                structure.partitionKey(),
                structure.partitionOf(),
                structure.bound(),
                null);
    }
}
