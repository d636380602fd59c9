package duet.warehouse.shape;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Feature;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.Session;
import duet.warehouse.dialect.Capability;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Locks what is to change, and removes from the standby all that is in the way of the wanted shapes. */
final class Demolition {
    private final Standby standby;
    private final Session session;
    private final List<Plan> plans;
    private final List<Shape> discarded;
    private final Set<TableName> wantedNames;
    /** Each relation that is dropped, with the root to blame for it. */
    private final Map<TableName, Doomed> doomed = new LinkedHashMap<>();

    private final List<Removal> removals = new ArrayList<>();
    private final List<Doomed> looseSequences = new ArrayList<>();

    private record Doomed(TableName root, Relation relation) {}

    private record Removal(TableName root, Relation relation, Feature feature) {}

    /** @param discarded local shapes that go with nothing in their place */
    Demolition(Standby standby, List<Plan> plans, List<Shape> discarded, Set<TableName> wantedNames) {
        this.standby = standby;
        this.session = standby.session();
        this.plans = plans;
        this.discarded = discarded;
        this.wantedNames = wantedNames;
        discarded.forEach(shape -> shape.relations().forEach(relation -> condemn(shape.name(), relation)));
        for (Plan plan : plans) {
            plan.doomed().forEach(relation -> condemn(plan.name(), relation));
            plan.removals()
                    .forEach((name, feature) -> removals.add(
                            new Removal(plan.name(), requireNonNull(plan.kept().get(name)), feature)));
        }
        removals.sort(comparing(removal -> removal.feature().kind(), Comparator.reverseOrder()));
    }

    /** Other tables may draw on a table's sequence, so it goes only if it proves to be unused. */
    private void condemn(TableName root, Relation relation) {
        if (relation.kind() == Relation.Kind.SEQUENCE && !relation.name().equals(root)) {
            looseSequences.add(new Doomed(root, relation));
        } else {
            doomed.put(relation.name(), new Doomed(root, relation));
            relation.features().stream()
                    .filter(feature -> feature.kind() == Feature.Kind.EXTENSION)
                    .forEach(membership -> removals.add(new Removal(root, relation, membership)));
        }
    }

    /**
     * Hands the views and functions that go along to the revival.
     *
     * @return the other tables that lose a feature or a link, as they were
     */
    List<Shape> run(Revival revival) {
        // A view would follow a leaf that is moved aside. It belongs with whatever takes over the name.
        List<TableName> claimed = plans.stream()
                .flatMap(plan -> plan.fresh().stream())
                .map(Relation::name)
                .filter(name -> !doomed.containsKey(name))
                .toList();
        for (Shape view : ShapeReader.readLocal(session, DependentViews.directlyOn(session, claimed))
                .values()) {
            if (!doomed.containsKey(view.name())) {
                condemn(view.name(), view.root());
                revival.rememberView(view);
            }
        }
        Dependents dependents = dependents();
        Map<TableName, Shape> byName = ShapeReader.readLocal(session, dependents.views);
        List<Shape> views = dependents.views.stream()
                .map(byName::get)
                .filter(Objects::nonNull)
                .toList();
        Set<TableName> others = new TreeSet<>(dependents.roots);
        plans.forEach(plan -> others.remove(plan.name()));
        discarded.forEach(shape -> others.remove(shape.name()));
        List<Shape> bystanders =
                List.copyOf(ShapeReader.readLocal(session, others).values());
        lock(views, bystanders);
        if (!dependents().sameAs(dependents)) {
            throw Problem.BUSY.error("what depends on a table of " + session.label() + " has just changed");
        }
        views.forEach(revival::rememberView);
        revival.rememberFunctions(dependents.functions);
        revival.rememberMemberships(dependents.memberships);
        remove(dependents, bystanders);
        return bystanders;
    }

    private Dependents dependents() {
        try {
            return Dependents.of(session, doomed.keySet(), droppedIndexes());
        } catch (DuetException e) {
            if (e.problem() == Problem.REFUSED) {
                doomed.values().stream().map(Doomed::root).distinct().forEach(this::blameIfRefused);
            }
            throw e;
        }
    }

    private void blameIfRefused(TableName root) {
        try {
            Dependents.of(
                    session,
                    Maps.filterValues(doomed, one -> one.root().equals(root)).keySet(),
                    List.of());
        } catch (DuetException e) {
            throw e.about(root);
        }
    }

    private List<TableName> droppedIndexes() {
        return removals.stream()
                .filter(removal -> FeatureDiff.hasIndex(removal.feature()))
                .map(removal -> FeatureSql.indexName(removal.relation(), removal.feature()))
                .toList();
    }

    /** In the order in which readers lock, so as not to deadlock with them: outer views, inner views, roots, leaves. */
    private void lock(Collection<Shape> dependentViews, List<Shape> bystanders) {
        List<Relation> roots = new ArrayList<>(
                Lists.reverse(dependentViews.stream().map(Shape::root).toList()));
        Stream.of(
                        plans.stream().map(plan -> plan.kept().get(plan.name())).filter(Objects::nonNull),
                        doomed.values().stream().map(Doomed::relation).filter(relation -> !relation.isPartition()),
                        bystanders.stream().map(Shape::root))
                .flatMap(relations -> relations)
                .sorted(comparing((Relation relation) -> !relation.kind().isView())
                        .thenComparing(Relation::name))
                .forEach(roots::add);
        List<String> locks = new ArrayList<>();
        for (Relation root : roots) {
            if (root.kind().isView()) {
                // LOCK cannot lock a view alone, or a materialized view at all.
                locks.add(Privileges.setOwner(root.name(), root.owner()));
            } else if (root.kind() == Relation.Kind.TABLE) {
                locks.add("LOCK TABLE " + (root.isPartitioned() ? "" : "ONLY ")
                        + root.name().sql());
            }
        }
        session.execute(String.join("; ", locks));
    }

    private void remove(Dependents dependents, List<Shape> bystanders) {
        Script script = new Script();
        Set<TableName> unlinked = new HashSet<>(dependents.children);
        // A former child would still get the checks that its parent gains.
        plans.stream()
                .filter(plan -> plan.kept().containsKey(plan.name())
                        && !plan.wanted()
                                .root()
                                .parents()
                                .containsAll(requireNonNull(plan.kept().get(plan.name()))
                                        .parents()))
                .forEach(plan -> unlinked.add(plan.name()));
        // A child's own check may be its parent's as well.
        removals.stream()
                .filter(removal -> removal.feature().inherited()
                        || removal.feature().kind() == Feature.Kind.CHECK
                        || (removal.feature().kind() == Feature.Kind.NOT_NULL
                                && standby.has(Capability.NOT_NULL_CONSTRAINTS)))
                .forEach(removal -> unlinked.add(removal.relation().name()));
        Stream.concat(
                        bystanders.stream().map(Shape::root),
                        plans.stream().flatMap(plan -> plan.kept().values().stream()))
                .filter(relation -> unlinked.contains(relation.name()))
                .forEach(child -> script.addAll(child.name(), Inheritance.unlink(child)));
        for (Removal removal : removals) {
            script.add(removal.root(), new FeatureSql(standby, removal.relation()).remove(removal.feature()));
        }
        looseSequences.forEach(sequence -> script.add(sequence.root(), disown(sequence.relation())));
        for (Plan plan : plans) {
            plan.kept().values().stream()
                    .filter(relation -> Links.owningTable(relation)
                            .filter(doomed::containsKey)
                            .isPresent())
                    .forEach(sequence -> script.add(plan.name(), disown(sequence)));
        }
        doomed.values().stream()
                .filter(this::needsOwnDrop)
                .forEach(one -> script.add(one.root(), drop(one.relation())));
        for (Plan plan : plans) {
            if (plan.keepsClassicRoot(standby)) {
                script.addAll(plan.name(), new ClassicPartitions(standby, plan, plan.local()).drop(plan.doomed()));
            }
        }
        script.run(standby);
        for (Doomed sequence : looseSequences) {
            if (!wantedNames.contains(sequence.relation().name())) {
                standby.attempt("DROP SEQUENCE " + sequence.relation().name().sql());
            }
        }
        Displacer.tidyAfter(standby, doomed.keySet());
    }

    private boolean needsOwnDrop(Doomed one) {
        TableName parent = one.relation().structure().partitionOf();
        return parent == null
                ? one.relation().kind() != Relation.Kind.IDENTITY_SEQUENCE
                : !standby.has(Capability.CLASSIC_PARTITIONS) && !doomed.containsKey(parent);
    }

    private static String disown(Relation sequence) {
        return "ALTER SEQUENCE " + sequence.name().sql() + " OWNED BY NONE";
    }

    private static String drop(Relation relation) {
        return "DROP " + CreateSql.keyword(relation.kind()) + " IF EXISTS "
                + relation.name().sql() + " CASCADE";
    }
}
