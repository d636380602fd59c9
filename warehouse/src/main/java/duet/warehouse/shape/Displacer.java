package duet.warehouse.shape;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableName;
import duet.warehouse.dialect.Phrase;
import java.util.Collection;
import java.util.Set;

/**
 * Frees names that, on the standby, still belong to an index, sequence or leaf of another table: the primary has
 * renamed things since. The holder keeps working under another name until its own table is refreshed.
 */
final class Displacer {
    private static final String PREFIX = "duet_displaced_";

    private Displacer() {}

    /**
     * Returns whether anything had to be moved.
     *
     * @param inHand the roots that this load brings up to date anyway
     */
    @CanIgnoreReturnValue
    static boolean free(Standby standby, Collection<TableName> names, Set<TableName> inHand, Report report) {

        Script script = new Script();
        for (Occupant occupant : Occupant.lookUp(standby.session(), names)) {
            if (occupant.relkind() == 'v' && inHand.contains(occupant.name())) {
                throw Problem.BUSY.error(occupant.name(), "a load or a schema sync has just created it");
            }
            // A composite type is not Duet's to move. CREATE will say that the name is taken.
            if (occupant.relkind() != 'c') {
                script.add(occupant.root(), moveAside(standby, occupant));
            }
            if (!occupant.isRoot() && !inHand.contains(occupant.root())) {
                report.followUp(occupant.root());
            }
        }
        script.run(standby);
        return !script.isEmpty();
    }

    /** Drops the schemas that these dropped relations had been moved to. */
    static void tidyAfter(Standby standby, Collection<TableName> dropped) {
        dropped.stream()
                .map(TableName::schema)
                .filter(schema -> schema.startsWith(PREFIX))
                .forEach(schema -> standby.attempt("DROP SCHEMA " + Sql.identifier(schema)));
    }

    private static String moveAside(Standby standby, Occupant occupant) {
        String aside = PREFIX + occupant.oid();
        String name = occupant.name().sql();
        return occupant.isRoot() || occupant.isIndex()
                ? (occupant.isIndex() ? "ALTER INDEX " : "ALTER TABLE ") + name + " RENAME TO " + aside
                : standby.session().sql(Phrase.MOVE_PARTITION_ASIDE, name, aside);
    }
}
