package duet.restore;

import duet.model.TableName;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a committed load leaves to do.
 *
 * @param notes for the operator
 * @param followUps tables that should be copied again now that these have arrived
 * @param toAnalyze physical tables with new rows
 * @param toVacuum those of them whose old rows were deleted
 */
public record Restored(
        List<String> notes, Set<TableName> followUps, List<TableName> toAnalyze, List<TableName> toVacuum) {
    static final Restored NOTHING = new Restored(List.of(), Set.of(), List.of(), List.of());

    public Restored withNotes(List<String> more) {
        return new Restored(Stream.concat(notes.stream(), more.stream()).toList(), followUps, toAnalyze, toVacuum);
    }
}
