package duet.warehouse.shape;

import duet.model.DuetException;
import duet.model.TableName;
import java.util.List;
import java.util.Set;

/**
 * What a reshaping left to others.
 *
 * @param notes for the operator
 * @param untilFollowedUp notes that matter only where no follow-up comes
 * @param followUps tables that should be copied again; the primary may no longer have some of them
 */
public record ReshapeOutcome(
        List<String> notes, List<String> untilFollowedUp, Set<TableName> followUps, List<Gap> gaps) {
    /** A link from a table to others that could not be made. */
    public record Gap(TableName table, String link, List<TableName> targets, DuetException reason) {
        /** As it is among the notes. */
        public String note() {
            return table + ": " + link + " is left out for now: " + reason.getMessage();
        }
    }
}
