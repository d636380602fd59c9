package duet.warehouse.shape;

import duet.model.TableName;
import java.util.List;
import java.util.Set;

/**
 * What a reshaping left to others.
 *
 * @param notes for the operator
 * @param followUps tables that should be copied again; the primary may no longer have some of them
 */
public record ReshapeOutcome(List<String> notes, Set<TableName> followUps) {
    /** In the notes that a later load of their table makes untrue. */
    public static final String LEFT_OUT = " is left out for now: ";
}
