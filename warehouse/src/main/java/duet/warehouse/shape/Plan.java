package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import duet.model.TableName;
import duet.model.shape.Feature;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.dialect.Capability;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What becomes of each relation of one shape on the standby.
 *
 * @param local the relations of the local shape, and any loose sequences that the wanted one adopts
 * @param kept the local relations that keep their identity, by name, parents first
 * @param doomed the local relations that are dropped
 * @param fresh the wanted relations that are created, parents first
 */
record Plan(
        Shape wanted,
        List<Relation> local,
        Map<TableName, Relation> kept,
        List<Relation> doomed,
        List<Relation> fresh) {

    static Plan of(Standby standby, Shape wanted, List<Relation> local, boolean piecemeal) {
        Map<TableName, Relation> byName = Maps.uniqueIndex(local, Relation::name);
        Set<TableName> changed = new HashSet<>();
        for (Relation relation : wanted.relations()) {
            Relation own = byName.get(relation.name());
            if (own == null || !new Likeness(standby, own, relation).holds()) {
                changed.add(relation.name());
            }
        }
        changed.addAll(
                standby.has(Capability.CLASSIC_PARTITIONS)
                        ? ClassicChanges.rebuilt(wanted, local, changed, piecemeal)
                        : defaultsBeside(wanted, changed));
        Map<TableName, Relation> kept = new LinkedHashMap<>();
        List<Relation> fresh = new ArrayList<>();
        for (Relation relation : wanted.relations()) {
            if (changed.contains(relation.name())
                    || !holder(relation, wanted).map(kept::containsKey).orElse(true)) {
                fresh.add(relation);
            } else {
                kept.put(relation.name(), requireNonNull(byName.get(relation.name())));
            }
        }
        List<Relation> doomed =
                local.stream().filter(own -> !kept.containsKey(own.name())).toList();
        return new Plan(wanted, local, kept, doomed, fresh);
    }

    /** Takes only features and links away. */
    static Plan keeping(Shape local, Shape wanted) {
        return new Plan(
                wanted, local.relations(), Maps.uniqueIndex(local.relations(), Relation::name), List.of(), List.of());
    }

    TableName name() {
        return wanted.name();
    }

    boolean isClassicTree(Standby standby) {
        return standby.has(Capability.CLASSIC_PARTITIONS) && wanted.root().isPartitioned();
    }

    boolean keepsClassicRoot(Standby standby) {
        return isClassicTree(standby) && kept.containsKey(name());
    }

    /** Whether it brings rows to a materialized view that is unpopulated, and so cannot even be read. */
    boolean populates() {
        Relation own = kept.get(name());
        return own != null && !own.holdsRows() && wanted.root().holdsRows();
    }

    boolean rebuilds() {
        return !doomed.isEmpty() || !fresh.isEmpty();
    }

    /** Whether rows can be loaded with no DDL before or after. */
    boolean isSettled() {
        return agrees()
                && kept.values().stream()
                        .flatMap(own -> own.features().stream())
                        .noneMatch(FeatureDiff::hindersLoad);
    }

    /** Whether the standby has the wanted shape already. */
    boolean agrees() {
        return !rebuilds()
                && wanted.relations().stream().allMatch(relation -> {
                    Relation own = requireNonNull(kept.get(relation.name()));
                    return FeatureDiff.between(own, relation).isEmpty()
                            && own.structure().unlogged()
                                    == relation.structure().unlogged()
                            && Privileges.agree(own, relation)
                            && Inheritance.agrees(own, relation);
                });
    }

    /** For each kept relation, the features that go before the load: old rows need not satisfy new ones, or the reverse. */
    ListMultimap<TableName, Feature> removals() {
        ListMultimap<TableName, Feature> removals = LinkedListMultimap.create();
        for (Relation relation : wanted.relations()) {
            Relation own = kept.get(relation.name());
            if (own != null) {
                Set<Feature> features =
                        new LinkedHashSet<>(FeatureDiff.between(own, relation).surplus());
                own.features().stream().filter(FeatureDiff::hindersLoad).forEach(features::add);
                // A partition loses these with its root's.
                features.removeIf(feature -> own.isPartition()
                        && (feature.inherited() || (removals.containsEntry(name(), feature) && isOfColumn(feature))));
                removals.putAll(own.name(), features);
            }
        }
        return removals;
    }

    private static boolean isOfColumn(Feature feature) {
        return feature.kind() == Feature.Kind.DEFAULT || feature.kind() == Feature.Kind.NOT_NULL;
    }

    /** The table without which a member of a shape cannot exist. */
    private static Optional<TableName> holder(Relation relation, Shape shape) {
        if (relation.kind() == Relation.Kind.IDENTITY_SEQUENCE
                && !relation.name().equals(shape.name())) {
            return Links.owningTable(relation);
        }
        return Optional.ofNullable(relation.structure().partitionOf());
    }

    /** The old rows of a default partition may belong to its new sibling, which could then not be attached. */
    private static Set<TableName> defaultsBeside(Shape wanted, Set<TableName> changed) {
        Set<TableName> gainPartitions = wanted.relations().stream()
                .filter(relation -> relation.isPartition() && changed.contains(relation.name()))
                .map(relation -> relation.structure().partitionOf())
                .collect(toSet());

        return wanted.relations().stream()
                .filter(relation -> "DEFAULT".equals(relation.structure().bound())
                        && gainPartitions.contains(relation.structure().partitionOf()))
                .map(Relation::name)
                .collect(toSet());
    }
}
