package duet.warehouse.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import duet.model.Problem;
import duet.model.Shell;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.warehouse.Unreadable;
import duet.warehouse.shape.Access;
import duet.warehouse.shape.ReshapeOutcome;
import duet.warehouse.shape.Reshaper;
import duet.warehouse.shape.ShapeComparison;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Carries the definitions of views, and of sequences that belong to no table, by the same means as a load would. */
final class RelationSync {
    private final SchemaSource primary;
    private final SchemaSite standby;
    private final StandbyWriter writer;
    private final Set<String> created = new HashSet<>();

    RelationSync(SchemaSource primary, SchemaSite standby, StandbyWriter writer) {
        this.primary = primary;
        this.standby = standby;
        this.writer = writer;
    }

    Set<String> created() {
        return created;
    }

    void run() {
        Map<TableName, Listed> wanted = primary.listed();
        Map<TableName, Listed> present = Listed.readAll(standby.session());
        present.values().stream()
                .filter(listed -> !listed.dependent() && !wanted.containsKey(listed.name()))
                .forEach(listed -> writer.keep(listed.object()));
        eachBatch(wanted.values().stream().filter(listed -> !listed.dependent()).toList(), present, shape -> shape);
    }

    /** Replaces the views that both sites have and that select something else. Returns those that it could not. */
    List<TableName> replaceOutdatedQueries() {
        Map<TableName, Listed> present = Listed.readAll(standby.session());
        Map<String, Listed> shared = Maps.uniqueIndex(
                primary.listed().values().stream()
                        .filter(listed -> !listed.dependent() && present.containsKey(listed.name()))
                        .toList(),
                Listed::object);
        return writer
                .quietly(() -> eachBatch(List.copyOf(shared.values()), present, RelationSync::withoutAccess))
                .stream()
                .map(object -> requireNonNull(shared.get(object)).name())
                .toList();
    }

    private static Shape withoutAccess(Shape shape) {
        return new Shape(Lists.transform(shape.relations(), new Access("", false, List.of())::onto), List.of());
    }

    private void eachBatch(List<Listed> carried, Map<TableName, Listed> present, UnaryOperator<Shape> compared) {
        for (List<Listed> batch : Lists.partition(carried, BriefReads.BATCH)) {
            Map<TableName, Shape> theirs = definitions(primary, batch);
            Map<TableName, Shape> ours = definitions(new LiveSchema(standby), batch);
            List<Change> changes = new ArrayList<>();
            for (Listed listed : batch) {
                Shape shape = theirs.get(listed.name());
                if (shape == null && Unreadable.isStandIn(listed.name())) {
                    writer.refuse(listed.object(), Unreadable.NAME);
                } else if (shape != null
                        && !agree(
                                Optional.ofNullable(ours.get(listed.name()))
                                        .map(compared)
                                        .orElse(null),
                                compared.apply(shape))) {
                    boolean exists = present.containsKey(listed.name());
                    changes.add(new Change(
                            listed.object(),
                            exists ? "replace" : "create",
                            List.of(() -> reshape(listed, shape, exists))));
                }
            }
            writer.apply(changes);
        }
    }

    /** A query does not always print back as it was written. */
    private boolean agree(@Nullable Shape local, Shape wanted) {
        return local != null
                && (local.equals(wanted)
                        || BriefReads.read(
                                        standby.session(),
                                        List.of(wanted.name()),
                                        names -> List.of(new ShapeComparison(standby.session()).agree(local, wanted)),
                                        (name, failure) -> {})
                                .contains(true));
    }

    private Map<TableName, Shape> definitions(SchemaSource site, List<Listed> batch) {
        Map<TableName, Listed> byName = Maps.uniqueIndex(batch, Listed::name);
        List<Shape> shapes = site.shapes(
                List.copyOf(byName.keySet()),
                (name, failure) -> writer.refuse(
                        requireNonNull(byName.get(name)).object(),
                        Unreadable.caused(failure) ? Unreadable.TEXT : failure.getMessage()));
        return shapes.stream().map(Shape::definition).collect(toMap(Shape::name, shape -> shape));
    }

    private void reshape(Listed listed, Shape shape, boolean exists) {
        refuseToReplaceRows(listed);
        List<Shape> dependents = exists ? primary.viewsOn(listed.name()) : List.of();
        ReshapeOutcome outcome = Reshaper.begin(standby.session(), List.of(shape), List.of(), dependents)
                .finish();
        Iterables.concat(outcome.notes(), outcome.untilFollowedUp())
                .forEach(note -> writer.warn(listed.object(), note));
        if (!exists) {
            created.add(listed.object());
        }
    }

    private void refuseToReplaceRows(Listed listed) {
        String query = "select 1 from pg_class c join pg_namespace n on n.oid = relnamespace"
                + " where nspname = ?::name and relname = ?::name and relkind in ('r', 'p', 'm', 'f')";
        if (!standby.session()
                .list(query, row -> true, listed.name().schema(), listed.name().name())
                .isEmpty()) {
            throw Problem.REFUSED.error(
                    "The standby has a table of this name, and a schema sync drops no table. To replace it: duet enqueue "
                            + Shell.quote(listed.name().toString()));
        }
    }
}
