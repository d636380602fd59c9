package duet.schedule;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import duet.model.Stage;
import duet.model.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Picks a lane's next jobs. */
public final class Planner {
    public static final int MOST_UNITS = 64;

    private final long batchBytes;

    public Planner(long batchBytes) {
        this.batchBytes = batchBytes;
    }

    /**
     * Returns at most {@code slots} batches that can run side by side, at most {@code largeSlots} of them large.
     *
     * @param candidates the lane's waiting tasks that are due, most urgent first
     * @param neighbours every waiting or running task of the same destination that shares a table with a candidate
     */
    public List<Batch> plan(Lane lane, List<Task> candidates, List<Task> neighbours, int slots, int largeSlots) {
        Map<Long, Task> known = new LinkedHashMap<>();
        Iterables.concat(candidates, neighbours).forEach(task -> known.putIfAbsent(task.id(), task));
        List<List<Task>> units = switch (lane.stage()) {
            case BACKUP -> dumps(candidates, known.values());
            case RESTORE -> overlapping(loadable(candidates, known.values()));
            case TRANSPORT, ARCHIVE -> candidates.stream().map(List::of).toList();
        };
        return pack(lane, units, slots, largeSlots);
    }

    /** A table has one dump at a time, and never goes ahead of a group that it is part of. */
    private static List<List<Task>> dumps(List<Task> candidates, Collection<Task> known) {
        Set<Task> urgent = Set.copyOf(candidates);
        return overlapping(List.copyOf(known)).stream()
                .filter(unit -> unit.stream()
                        .noneMatch(task -> task.state() == TaskState.RUNNING
                                || (task.tables().size() > 1
                                        && !task.due()
                                        && task.troubles().problem() != null)))
                // Only a candidate's neighbours are all known, so another task joins only if it adds no table.
                .map(unit -> {
                    Set<TableName> tables = Batch.tablesOf(
                            unit.stream().filter(urgent::contains).toList());
                    return unit.stream()
                            .filter(task -> tables.containsAll(task.tables()))
                            .toList();
                })
                .filter(unit -> !unit.isEmpty())
                .toList();
    }

    /** A version is loaded only after, or together with, every older one that shares a table with it. */
    private static List<Task> loadable(List<Task> candidates, Collection<Task> known) {
        Set<Task> ready = new LinkedHashSet<>(candidates);
        Set<TableName> behind = new HashSet<>();
        known.stream()
                .filter(task -> task.stage() == Stage.RESTORE && task.state() == TaskState.RUNNING)
                .forEach(task -> behind.addAll(task.tables()));
        for (Task task : known.stream()
                .sorted(comparing(task -> task.version().version()))
                .toList()) {
            if (!ready.contains(task) || !Collections.disjoint(behind, task.tables())) {
                ready.remove(task);
                behind.addAll(task.tables());
            }
        }
        return List.copyOf(ready);
    }

    /** Groups the tasks that shared tables connect, in the order of each group's first task. */
    private static List<List<Task>> overlapping(List<Task> tasks) {
        MutableGraph<Integer> links =
                GraphBuilder.undirected().allowsSelfLoops(true).build();
        Map<TableName, Integer> firstWith = new HashMap<>();
        for (int i = 0; i < tasks.size(); i++) {
            links.addNode(i);
            for (TableName table : tasks.get(i).tables()) {
                links.putEdge(i, requireNonNullElse(firstWith.putIfAbsent(table, i), i));
            }
        }
        Set<Integer> grouped = new HashSet<>();
        List<List<Task>> groups = new ArrayList<>();
        for (int i = 0; i < tasks.size(); i++) {
            if (!grouped.contains(i)) {
                Set<Integer> group = Graphs.reachableNodes(links, i);
                grouped.addAll(group);
                groups.add(group.stream().sorted().map(tasks::get).toList());
            }
        }
        return groups;
    }

    private List<Batch> pack(Lane lane, List<List<Task>> units, int slots, int largeSlots) {
        List<Batch> batches = new ArrayList<>();
        // One requester's slow table must not keep another's in its transaction.
        Map<String, List<List<Task>>> open = new HashMap<>();
        Map<String, Long> openBytes = new HashMap<>();
        for (List<Task> unit : units) {
            String requester = unit.get(0).requester();
            List<List<Task>> shared = open.get(requester);
            long sharedBytes = openBytes.getOrDefault(requester, 0L);
            long bytes = unit.stream().mapToLong(Task::bytes).sum();
            boolean large = bytes > batchBytes;
            boolean alone = bytes > batchBytes / 4 || unit.stream().anyMatch(Task::needsItsOwnJob);
            if (!alone && shared != null && shared.size() < MOST_UNITS && sharedBytes + bytes <= batchBytes) {
                shared.add(unit);
                openBytes.put(requester, sharedBytes + bytes);
            } else if (batches.size() < slots
                    && (!large || batches.stream().filter(Batch::large).count() < largeSlots)) {
                Batch batch = new Batch(lane, new ArrayList<>(List.of(unit)), large);
                batches.add(batch);
                if (!alone) {
                    open.put(requester, batch.units());
                    openBytes.put(requester, bytes);
                }
            }
        }
        return batches;
    }
}
