package duet.warehouse.shape;

import duet.model.TableName;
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
        return wanted.name().equals(TableName.LARGE_OBJECTS)
                || Plan.of(standby, NotNulls.fitted(standby, wanted), local.relations(), true)
                        .agrees();
    }
}
