package duet.warehouse.shape;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the wanted shapes with what the standby has under their names. It changes nothing. */
final class Survey {
    /** The names of all relations of the wanted shapes. */
    final Set<TableName> wantedNames;
    /** Local shapes that go with nothing in their place. */
    final List<Shape> discarded = new ArrayList<>();

    private final Standby standby;
    private final List<Shape> wanted;
    private final Map<TableName, Shape> local;
    /** Sequences outlive their tables, and pass from one to another. */
    private final Map<TableName, Relation> sequences = new HashMap<>();

    Survey(Standby standby, List<Shape> wanted, Collection<TableName> drops, Report report) {
        this.standby = standby;
        wanted.forEach(shape -> NotNulls.requirePossible(standby, shape));
        this.wanted =
                wanted.stream().map(shape -> NotNulls.fitted(standby, shape)).toList();
        this.wantedNames = namesIn(wanted);
        Set<TableName> wantedRoots = wanted.stream().map(Shape::name).collect(toSet());
        Set<TableName> roots = Sets.union(wantedRoots, Set.copyOf(drops));
        this.local = ShapeReader.readLocal(standby.session(), roots);
        // Tables and sequences that the primary has since made part of a wanted shape.
        Collection<Shape> strays = ShapeReader.readLocal(
                        standby.session(), Sets.difference(wantedNames, Sets.union(namesIn(local.values()), roots)))
                .values();
        Stream.concat(local.values().stream(), strays.stream())
                .flatMap(shape -> shape.relations().stream())
                .filter(relation -> relation.kind() == Relation.Kind.SEQUENCE)
                .forEach(sequence -> sequences.put(sequence.name(), sequence));
        for (Shape stray : strays) {
            if (!stray.root().kind().isSequence()) {
                discarded.add(stray);
                // In case the standby's table was the newer of the two.
                report.followUp(stray.name());
            }
        }
        discard(Sets.difference(Set.copyOf(drops), wantedRoots), report);
    }

    List<Alteration> alterations() {
        return wanted.stream()
                .flatMap(
                        shape -> Optional.ofNullable(local.get(shape.name()))
                                .flatMap(own -> Alteration.of(standby, own, shape))
                                .stream())
                .toList();
    }

    /** The plans of those shapes that need any DDL. */
    List<Plan> plans(boolean piecemeal) {
        return wanted.stream()
                .map(shape -> Plan.of(standby, shape, localRelations(shape), piecemeal))
                .filter(plan -> !plan.isSettled())
                .toList();
    }

    private List<Relation> localRelations(Shape shape) {
        Shape own = local.get(shape.name());
        if (isIdentitySequence(shape) && !isIdentitySequence(own)) {
            throw Problem.REFUSED.error(shape.name(), "it is the sequence of an identity column. Enqueue its table.");
        }
        Map<TableName, Relation> relations = new LinkedHashMap<>();
        // Another table's identity sequence cannot be dropped, only moved aside.
        if (own != null && isIdentitySequence(own) == isIdentitySequence(shape)) {
            own.relations().forEach(relation -> relations.put(relation.name(), relation));
        }
        for (Relation relation : shape.relations()) {
            if (relation.kind() == Relation.Kind.SEQUENCE && sequences.containsKey(relation.name())) {
                relations.put(relation.name(), sequences.get(relation.name()));
            }
        }
        return List.copyOf(relations.values());
    }

    private void discard(Set<TableName> drops, Report report) {
        drops.stream().sorted().map(local::get).filter(Objects::nonNull).forEach(discarded::add);
        // A leaf goes when its root is copied without it.
        Occupant.lookUp(standby.session(), Sets.difference(drops, local.keySet())).stream()
                .filter(occupant -> !occupant.isRoot() && !wantedNames.contains(occupant.root()))
                .forEach(leaf -> report.followUp(leaf.root()));
    }

    private static boolean isIdentitySequence(@Nullable Shape shape) {
        return shape != null && shape.root().kind() == Relation.Kind.IDENTITY_SEQUENCE;
    }

    private static Set<TableName> namesIn(Collection<Shape> shapes) {
        return shapes.stream()
                .flatMap(shape -> shape.relations().stream())
                .map(Relation::name)
                .collect(toSet());
    }
}
