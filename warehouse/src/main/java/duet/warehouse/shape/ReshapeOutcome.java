package duet.warehouse.shape;

import duet.model.DuetException;
import duet.model.TableName;
import java.util.List;
import java.util.Set;

/**
 * What a reshaping left to others.
 *
 * @param notes for the operator
 * @param followUps tables that should be copied again; the primary may no longer have some of them
 */
public record ReshapeOutcome(List<String> notes, Set<TableName> followUps, List<Gap> gaps) {
    /** In the notes that a later load of their table makes untrue. */
    public static final String LEFT_OUT = " is left out for now: ";

    /** A link from a table to others that could not be made. */
    public record Gap(TableName table, String link, List<TableName> targets, DuetException reason) {}
}
