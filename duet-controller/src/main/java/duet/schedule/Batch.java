package duet.schedule;

import static java.util.stream.Collectors.toCollection;

import duet.model.Folder;
import duet.model.TableName;
import duet.model.VersionId;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The work of one job. Each unit's tasks must succeed together; the units are together only to save time.
 * A large one has a single unit.
 */
public record Batch(Lane lane, List<List<Task>> units, boolean large) {
    public List<Task> tasks() {
        return units.stream().flatMap(List::stream).toList();
    }

    public SortedSet<TableName> tables() {
        return tablesOf(tasks());
    }

    /** None, if they are dumps. */
    public static List<VersionId> versionsOf(Collection<Task> tasks) {
        return tasks.stream()
                .flatMap(task -> Stream.ofNullable(task.folder()))
                .map(Folder::version)
                .toList();
    }

    public static SortedSet<TableName> tablesOf(Collection<Task> tasks) {
        return tasks.stream().flatMap(task -> task.tables().stream()).collect(toCollection(TreeSet::new));
    }
}
