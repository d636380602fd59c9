package duet.warehouse.shape;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import duet.model.TableName;
import duet.model.shape.Column;
import duet.model.shape.Feature;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.Session;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The owners, grants and policies that a site's tables have now, which an older version must not undo. */
public final class PresentAccess {
    private static final String POLICY_COLUMNS = """
            select polname, attname from pg_policy p
            join pg_depend on (classid, objid, refclassid, refobjid) = (p.tableoid, p.oid, 'pg_class'::regclass, polrelid)
            join pg_attribute on (attrelid, attnum) = (polrelid, refobjsubid)
            where polrelid = ?::text::regclass""";

    private final Session session;
    private final List<Shape> shapes;
    private final Map<TableName, Relation> local = new HashMap<>();
    private final Set<String> notes = new LinkedHashSet<>();

    /** Reads the site's namesakes of these shapes. Call it in a transaction. */
    public PresentAccess(Session session, List<Shape> shapes) {
        this.session = session;
        this.shapes = shapes;
        ShapeReader.readLocal(
                        session,
                        shapes.stream()
                                .map(Shape::name)
                                .filter(name -> !name.equals(TableName.LARGE_OBJECTS))
                                .toList())
                .values()
                .forEach(shape -> shape.relations().forEach(relation -> local.put(relation.name(), relation)));
    }

    /** The shapes, with the access of those tables that the site has. */
    public List<Shape> kept() {
        return shapes.stream()
                .map(shape -> map(
                        shape,
                        wanted -> withAccessOf(local.getOrDefault(wanted.name(), local.get(shape.name())), wanted)))
                .toList();
    }

    /** The same, closed if the site has dropped the table, or has given wider rights on one that has {@code succeeded} it. */
    public List<Shape> keptOrClosed(Predicate<TableName> succeeded) {
        return Streams.zip(
                        shapes.stream(),
                        kept().stream(),
                        (old, kept) -> !local.containsKey(old.name())
                                        || (succeeded.test(old.name())
                                                && Access.of(kept.root()).exceeds(Access.of(old.root())))
                                ? closed(kept)
                                : kept)
                .toList();
    }

    /** Only its owner can use it. */
    public static Shape closed(Shape shape) {
        return map(
                shape, relation -> Access.of(relation).keeping(grant -> false).onto(relation));
    }

    /** For each relation, the statements that undo {@link #closed}. */
    public static Stream<String> reopening(Shape shape) {
        return shape.relations().stream()
                .map(relation -> String.join(
                        "; ",
                        Privileges.grantAll(
                                Privileges.object(
                                        relation.name(), relation.kind().isSequence()),
                                relation.owner(),
                                relation.grants())))
                .filter(statements -> !statements.isEmpty());
    }

    /** The same for archived versions, in which a role that has gone gets nothing. */
    public List<Shape> keptForPresentRoles() {
        Set<String> roles = Set.copyOf(session.list("select rolname from pg_roles", row -> row.getString(1)));
        return kept().stream()
                .map(shape -> map(
                        shape,
                        relation -> Access.of(relation)
                                .keeping(grant -> grant.grantee() == null || roles.contains(grant.grantee()))
                                .onto(relation)))
                .toList();
    }

    /** The same for the original of a copy in this schema, which must not open what the original's schema keeps closed. */
    public Shape keptForCopyIn(String schema) {
        Map<String, Audience> audiences = new HashMap<>();
        Shape original = keptForPresentRoles().get(0);
        return map(original, relation -> {
            String own = relation.name().schema();
            Relation confined = own.equals(schema)
                    ? relation
                    : audiences
                            .computeIfAbsent(own, name -> Audience.of(session, name))
                            .confine(relation);
            Sets.difference(Set.copyOf(relation.grants()), Set.copyOf(confined.grants()))
                    .forEach(grant -> notes.add("the copy of " + original.name() + " gets no grants for "
                            + requireNonNullElse(grant.grantee(), "public") + ", for want of USAGE on schema " + own));
            return confined;
        });
    }

    /** What could not be kept. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    /** In words, what loading these in the place of the shapes would change. */
    public List<String> stepsTo(List<Shape> loaded) {
        return loaded.stream()
                .flatMap(shape -> shape.relations().stream())
                .flatMap(wanted -> {
                    Relation own = local.get(wanted.name());
                    Access access = own == null ? new Access("", false, List.of()) : Access.of(own);
                    RowSecurity security = own == null ? new RowSecurity(List.of()) : RowSecurity.of(own);
                    return Stream.concat(
                                    access.stepsTo(Access.of(wanted)).stream(),
                                    security.stepsTo(RowSecurity.of(wanted)).stream())
                            .map(step -> "table " + wanted.name() + ": " + step);
                })
                .toList();
    }

    /** A new partition takes its root's grants. */
    private Relation withAccessOf(@Nullable Relation own, Relation wanted) {
        if (own == null || own.kind().isSequence() != wanted.kind().isSequence()) {
            return wanted;
        }
        Relation granted = Access.of(own)
                .within(Lists.transform(wanted.columns(), Column::name))
                .onto(wanted);
        if (!own.name().equals(wanted.name())) {
            return granted;
        }
        List<Feature> misfits = misfits(own, wanted);
        misfits.forEach(policy -> notes.add(own.name() + ": this version lacks a column that policy " + policy.name()
                + " needs, so the rows that it decides on stay hidden. It was: " + policy.definition()));
        return RowSecurity.of(own).closedWithout(misfits::contains).onto(granted);
    }

    /** The policies that name a column which the version lacks, or has with another type. */
    private List<Feature> misfits(Relation own, Relation wanted) {
        List<Feature> newer = RowSecurity.of(own).policies().stream()
                .filter(policy -> !wanted.features().contains(policy))
                .toList();
        if (newer.isEmpty()) {
            return newer;
        }
        Set<String> alike =
                Maps.difference(typesOf(own), typesOf(wanted)).entriesInCommon().keySet();
        SetMultimap<String, String> named = HashMultimap.create();
        session.forEach(
                POLICY_COLUMNS,
                row -> named.put(row.getString(1), row.getString(2)),
                own.name().sql());
        named.values().retainAll(typesOf(own).keySet());
        return newer.stream()
                .filter(policy -> !alike.containsAll(named.get(policy.name())))
                .toList();
    }

    private static Map<String, String> typesOf(Relation relation) {
        return relation.columns().stream()
                .collect(toMap(Column::name, column -> column.type().replaceAll("\\([\\d,]+\\)", "")));
    }

    private static Shape map(Shape shape, UnaryOperator<Relation> change) {
        return new Shape(shape.relations().stream().map(change).toList(), shape.sequenceValues());
    }
}
