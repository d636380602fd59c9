package duet.warehouse.shape;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Column;
import duet.model.shape.Feature;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.Blocker;
import duet.warehouse.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Changes the owners, grants and policies of a standby's relations, and nothing else of them. */
public final class Regranting {
    private final Standby standby;

    public Regranting(Session session) {
        standby = Standby.of(session);
    }

    public void grant(AccessRows.Row local, Access wanted) {
        standby.session()
                .execute(String.join(
                        ";\n",
                        Privileges.statements(standby, local.name(), local.kind() == 'S', local.access(), wanted)));
    }

    /** In words, what {@link #secure} would do. */
    public static List<String> policySteps(Relation local, Relation wanted) {
        FeatureDiff diff = policies(local, wanted);
        return Stream.concat(
                        diff.surplus().stream().map(feature -> "remove " + words(feature)),
                        diff.missing().stream().map(feature -> "add " + words(feature)))
                .toList();
    }

    public void secure(Relation local, Relation wanted) {
        FeatureDiff diff = policies(local, wanted);
        FeatureSql sql = new FeatureSql(standby, local);
        Session session = standby.session();
        String script = Stream.concat(
                        Lists.reverse(diff.surplus()).stream().map(sql::remove),
                        diff.missing().stream().map(sql::add))
                .collect(joining(";\n"));
        Optional<DuetException> failure = session.attempt(() -> session.execute(script));
        if (failure.isPresent()) {
            if (failure.get().problem() != Problem.BUSY) {
                throw failure.get();
            }
            String own = session.one("select session_user", row -> row.getString(1));
            // A reader could otherwise keep what it may no longer see, just by reading on.
            Blocker.find(session, Map.of(local.name(), local.name()), false).stream()
                    .filter(holder ->
                            !(holder.user().equals(own) && holder.application().startsWith("duet")))
                    .forEach(reader -> reader.end(session));
            session.execute(script);
        }
    }

    /** In words, what loading these would change of the standby's owners, grants and policies. */
    public static List<String> stepsOfLoading(Session session, List<Shape> shapes) {
        Map<TableName, Relation> local = localRelations(session, shapes);
        return shapes.stream()
                .flatMap(shape -> shape.relations().stream())
                .flatMap(wanted -> {
                    Relation own = local.get(wanted.name());
                    return Stream.concat(
                                    (own == null ? new Access("", false, List.of()) : Access.of(own))
                                            .stepsTo(Access.of(wanted)).stream(),
                                    policySteps(own == null ? wanted.withFeatures(List.of()) : own, wanted).stream())
                            .map(step -> "table " + wanted.name() + ": " + step);
                })
                .toList();
    }

    /** For versions that are older than the access that the standby has, which they must not bring back. */
    public static List<Shape> withLocalAccess(Session session, List<Shape> shapes) {
        Map<TableName, Relation> local = localRelations(session, shapes);
        return shapes.stream()
                .map(shape -> new Shape(
                        shape.relations().stream()
                                .map(wanted -> withAccessOf(
                                        local.getOrDefault(wanted.name(), local.get(shape.name())), wanted))
                                .toList(),
                        shape.sequenceValues()))
                .toList();
    }

    /** For archived versions. A table that the site has keeps its access, and a role that has gone gets none. */
    public static List<Shape> withPresentAccess(Session session, List<Shape> shapes) {
        Set<String> roles = Set.copyOf(session.list("select rolname from pg_roles", row -> row.getString(1)));
        return withLocalAccess(session, shapes).stream()
                .map(shape -> new Shape(
                        shape.relations().stream()
                                .map(relation -> new Relation(
                                        relation.name(),
                                        relation.kind(),
                                        relation.structure(),
                                        relation.columns(),
                                        relation.parents(),
                                        relation.owner(),
                                        relation.customPrivileges(),
                                        relation.grants().stream()
                                                .filter(grant ->
                                                        (grant.grantee() == null || roles.contains(grant.grantee()))
                                                                && (roles.contains(grant.grantor())
                                                                        || grant.grantor()
                                                                                .equals(relation.owner())))
                                                .toList(),
                                        relation.features()))
                                .toList(),
                        shape.sequenceValues()))
                .toList();
    }

    /** In words, with the work that does it: gives a table that the primary has renamed the access that it has there. */
    public Map<String, Runnable> following(Relation local, Relation renamed) {
        Access wanted = Access.of(renamed).within(Lists.transform(local.columns(), Column::name));
        List<String> policies = policySteps(local, renamed);
        List<String> steps = Stream.concat(Access.of(local).stepsTo(wanted).stream(), policies.stream())
                .toList();
        return steps.isEmpty()
                ? Map.of()
                : Map.of(String.join(", ", steps), () -> {
                    standby.session()
                            .execute(String.join(
                                    ";\n",
                                    Privileges.statements(standby, local.name(), false, Access.of(local), wanted)));
                    secure(local, renamed);
                });
    }

    /** A new partition takes its root's grants. */
    private static Relation withAccessOf(@Nullable Relation own, Relation wanted) {
        if (own == null || own.kind().isSequence() != wanted.kind().isSequence()) {
            return wanted;
        }
        Access access = Access.of(own).within(Lists.transform(wanted.columns(), Column::name));
        List<Feature> features = !own.name().equals(wanted.name())
                ? wanted.features()
                : Stream.concat(
                                wanted.features().stream().filter(feature -> !Access.secures(feature)),
                                own.features().stream().filter(Access::secures))
                        .sorted(comparing(Feature::kind).thenComparing(Feature::name))
                        .toList();
        return new Relation(
                wanted.name(),
                wanted.kind(),
                wanted.structure(),
                wanted.columns(),
                wanted.parents(),
                access.owner(),
                access.customPrivileges(),
                access.grants(),
                features);
    }

    private static Map<TableName, Relation> localRelations(Session session, List<Shape> shapes) {
        Map<TableName, Relation> local = new HashMap<>();
        ShapeReader.readLocal(
                        session,
                        shapes.stream()
                                .map(Shape::name)
                                .filter(name -> !name.equals(TableName.LARGE_OBJECTS))
                                .toList())
                .values()
                .forEach(shape -> shape.relations().forEach(relation -> local.put(relation.name(), relation)));
        return local;
    }

    private static FeatureDiff policies(Relation local, Relation wanted) {
        return FeatureDiff.between(onlyPolicies(local), onlyPolicies(wanted));
    }

    private static Relation onlyPolicies(Relation relation) {
        return relation.withColumns(List.of())
                .withFeatures(
                        relation.features().stream().filter(Access::secures).toList());
    }

    private static String words(Feature feature) {
        return (Ascii.toLowerCase(feature.kind().name()).replace('_', ' ') + " " + feature.name()).strip();
    }
}
