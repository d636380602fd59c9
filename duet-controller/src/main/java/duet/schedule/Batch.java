package duet.schedule;

import static java.util.stream.Collectors.toCollection;

import duet.model.TableName;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** The work of one job. Each unit's tasks must succeed together; the units are together only to save time. * A large one has a single unit.
 */
public record Batch(Lane lane, List<List<Task>> units, boolean large) {
    public List<Task> tasks() {
        return units.stream().flatMap(List::stream).toList();
    }

    public SortedSet<TableName> tables() {
        return tablesOf(tasks());
    }

    public static SortedSet<TableName> tablesOf(Collection<Task> tasks) {
        return tasks.stream().flatMap(task -> task.tables().stream()).collect(toCollection(TreeSet::new));
    }
}
