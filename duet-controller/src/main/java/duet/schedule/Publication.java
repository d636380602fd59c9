package duet.schedule;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.graph.Traverser;
import duet.model.Run;
import duet.model.Stage;
import duet.model.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds all that a standby must load in one transaction to publish a run. */
public final class Publication {
    private final ListMultimap<Long, Tie> byTask;
    private final ListMultimap<Run, Tie> byRun;
    private final Map<Long, Task> tasks;
    private final ListMultimap<TableName, Task> byTable = ArrayListMultimap.create();

    /** A run's request, and the task that brings it to the standby. */
    public record Tie(Run run, long task, Instant enqueuedAt) {}

    /** @param tasks those that are tied, and the standby's others that share a table with them */
    public Publication(List<Tie> ties, Collection<Task> tasks) {
        byTask = Multimaps.index(ties, Tie::task);
        byRun = Multimaps.index(ties, Tie::run);
        this.tasks = tasks.stream().collect(toMap(Task::id, task -> task, (first, second) -> first));
        this.tasks.values().forEach(task -> task.tables().forEach(table -> byTable.put(table, task)));
    }

    /** Empty unless all of it has arrived, and all its runs are closed. */
    public List<Task> of(Run run) {
        List<Task> together = new ArrayList<>();
        for (Object node : Traverser.<Object>forGraph(this::needs).breadthFirst(run)) {
            if (node instanceof Task task) {
                if (task.stage() != Stage.RESTORE || task.state() != TaskState.WAITING || !task.due()) {
                    return List.of();
                }
                together.add(task);
            } else if (((Run) node).closedAt() == null) {
                return List.of();
            }
        }
        return together;
    }

    private List<?> needs(Object node) {
        if (node instanceof Run run) {
            return Lists.transform(byRun.get(run), tie -> requireNonNull(tasks.get(tie.task())));
        }
        Task task = (Task) node;
        return Stream.concat(
                        byTask.get(task.id()).stream().map(Tie::run),
                        task.tables().stream()
                                .flatMap(table -> byTable.get(table).stream())
                                .filter(other -> goesWith(task, other)))
                .toList();
    }

    /** An older version does, and another run's if that had asked for the table before this one's close. */
    private boolean goesWith(Task task, Task other) {
        return (task.folder() != null
                        && other.folder() != null
                        && task.version().version().isAfter(other.version().version()))
                || byTask.get(task.id()).stream()
                        .anyMatch(own -> byTask.get(other.id()).stream()
                                .anyMatch(tie -> !tie.enqueuedAt()
                                        .isAfter(requireNonNullElse(own.run().closedAt(), Instant.MAX))));
    }
}
