package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;

import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.Session;

/** Compares definitions by the rules that loads follow, and changes nothing. */
public final class ShapeComparison {
    private final Standby standby;

    /** The session is the standby's, in a transaction. */
    public ShapeComparison(Session session) {
        standby = Standby.of(session);
    }

    public boolean agree(Shape local, Shape wanted) {
        Plan plan = Plan.of(standby, wanted, local.relations());
        return !plan.rebuilds()
                && wanted.relations().stream().allMatch(relation -> {
                    Relation own = requireNonNull(plan.kept().get(relation.name()));
                    return FeatureDiff.between(own, relation).isEmpty()
                            && Privileges.agree(own, relation)
                            && Inheritance.agrees(own, relation);
                });
    }
}
