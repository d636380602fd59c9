package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;

import duet.model.TableName;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Decides how much of a Greenplum 6 tree a change costs. Whole top-level partitions can be dropped and added, which
 * covers a rolling window. Anything else takes a new root.
 */
final class ClassicChanges {
    private ClassicChanges() {}

    /**
     * The wanted relations that must be created anew.
     *
     * @param changed those that are missing or differ
     * @param piecemeal whether the root may stay while partitions come and go
     */
    static Set<TableName> rebuilt(Shape wanted, List<Relation> local, Set<TableName> changed, boolean piecemeal) {
        Map<TableName, List<TableName>> branches = branches(wanted.relations());
        Map<TableName, List<TableName>> localBranches = branches(local);
        Set<TableName> added = new HashSet<>();
        branches.forEach((name, members) -> {
            if (!members.equals(localBranches.get(name)) || !Collections.disjoint(members, changed)) {
                added.add(name);
            }
        });
        if (added.isEmpty() && List.copyOf(branches.keySet()).equals(List.copyOf(localBranches.keySet()))) {
            return Set.of();
        }
        if (!added.isEmpty()) {
            // Nothing can be added beside a default partition.
            wanted.relations().stream()
                    .filter(relation -> branches.containsKey(relation.name()))
                    .filter(partition ->
                            requireNonNull(partition.structure().bound()).startsWith("DEFAULT "))
                    .forEach(partition -> added.add(partition.name()));
        }
        // A root cannot be left without partitions, even for a moment.
        return piecemeal && !added.containsAll(branches.keySet()) ? added : Set.of(wanted.name());
    }

    /** Each top-level partition, with itself and all that is below it. */
    private static Map<TableName, List<TableName>> branches(List<Relation> relations) {
        Map<TableName, List<TableName>> branches = new LinkedHashMap<>();
        Map<TableName, TableName> topOf = new HashMap<>();
        for (Relation relation : relations) {
            if (relation.isPartition()) {
                TableName top = topOf.getOrDefault(relation.structure().partitionOf(), relation.name());
                topOf.put(relation.name(), top);
                branches.computeIfAbsent(top, key -> new ArrayList<>()).add(relation.name());
            }
        }
        return branches;
    }
}
