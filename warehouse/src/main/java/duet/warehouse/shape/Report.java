package duet.warehouse.shape;

import duet.model.DuetException;
import duet.model.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Gathers what a reshaping has to tell. */
final class Report {
    private final Set<TableName> drops;
    private final List<String> notes = new ArrayList<>();
    private final List<String> untilFollowedUp = new ArrayList<>();
    private final List<ReshapeOutcome.Gap> gaps = new ArrayList<>();
    private final Set<TableName> followUps = new TreeSet<>();

    Report(Collection<TableName> drops) {
        this.drops = Set.copyOf(drops);
    }

    void note(String note) {
        notes.add(note);
    }

    void followUp(TableName table) {
        followUps.add(table);
    }

    void followUp(TableName table, String meanwhile) {
        followUp(table);
        untilFollowedUp.add(meanwhile);
    }

    /** A link could not be made. Both of its ends are to be copied again, unless one is being dropped. */
    void skipped(TableName table, String link, List<TableName> targets, DuetException reason) {
        ReshapeOutcome.Gap gap = new ReshapeOutcome.Gap(table, link, targets, reason);
        note(gap.note());
        gaps.add(gap);
        if (Collections.disjoint(targets, drops)) {
            followUps.add(table);
            followUps.addAll(targets);
        }
    }

    ReshapeOutcome outcome() {
        return new ReshapeOutcome(
                List.copyOf(notes), List.copyOf(untilFollowedUp), Set.copyOf(followUps), List.copyOf(gaps));
    }
}
