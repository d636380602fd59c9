package duet.warehouse.shape;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.Session;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Carries out {@link Alteration}s, with the views and inheritance children that are in their way. */
final class Alterations {
    private static final String VIEWS = """
            select distinct %s as name from pg_depend d
            where refclassid = 'pg_class'::regclass and refobjid = any (%s) and (classid = 'pg_rewrite'::regclass) is true
              and (select rulename from pg_rewrite where oid = objid) = '_RETURN'
              and (select attname from pg_attribute where attrelid = refobjid and attnum = refobjsubid) = any (?::name[])""";

    private final Standby standby;
    private final Session session;
    private final List<Alteration> alterations;

    Alterations(Standby standby, List<Alteration> alterations) {
        this.standby = standby;
        this.session = standby.session();
        this.alterations = alterations;
    }

    /**
     * Throws if the server refuses one, or rewrites rows that were to be kept.
     *
     * @return the other tables that have lost a feature or a link, as they were
     */
    List<Shape> run(Revival revival, List<Shape> primaryViews) {
        Collection<Shape> views = viewsInTheWay(primaryViews);
        List<Shape> children = children();
        List<Plan> plans = new ArrayList<>();
        alterations.forEach(one -> plans.add(Plan.keeping(one.local(), one.bared())));
        children.forEach(child ->
                plans.add(Plan.keeping(child, new Shape(List.of(child.root().withoutParents()), List.of()))));
        views.forEach(revival::rememberView);
        List<Shape> bystanders = new Demolition(standby, plans, List.copyOf(views), Set.of()).run(revival);
        // Readers wait from here on, and must not be made a deadlock's victims.
        session.execute("set local lock_timeout = '1ms'");
        for (Alteration alteration : alterations) {
            String files = "select array(select relfilenode from pg_class where oid = any ("
                    + Catalog.treeOf(alteration.local().root()) + ") order by oid)::text";
            String before = session.one(files, row -> row.getString(1));
            session.execute(String.join(";\n", alteration.statements()));
            if (!alteration.empties()
                    && !session.one(files, row -> row.getString(1)).equals(before)) {
                throw Problem.FAILED.error(alteration.name(), "the server has rewritten it");
            }
        }
        return Stream.concat(children.stream(), bystanders.stream()).toList();
    }

    /** With those that the primary has defined anew, as ETL does to give a view a table's new columns. */
    private Collection<Shape> viewsInTheWay(List<Shape> primaryViews) {
        Set<TableName> names = new TreeSet<>();
        for (Alteration alteration : alterations) {
            names.addAll(session.list(
                    VIEWS.formatted(
                            Catalog.nameOf("(select ev_class from pg_rewrite where oid = d.objid)"),
                            Catalog.treeOf(alteration.local().root())),
                    row -> Catalog.name(row, "name").orElseThrow(),
                    alteration.disturbed()));
        }
        Map<TableName, Shape> local = ShapeReader.readLocal(
                session, Sets.union(names, Set.copyOf(Lists.transform(primaryViews, Shape::name))));
        for (Shape view : primaryViews) {
            Shape own = local.get(view.name());
            if (own != null
                    && own.root().kind() == Relation.Kind.VIEW
                    && !new Likeness(standby, own.root(), view.root()).holds()) {
                names.add(view.name());
            }
        }
        return Maps.filterKeys(local, names::contains).values();
    }

    /** They would be altered with their parent, but are tables with versions of their own. */
    private List<Shape> children() {
        Set<TableName> children = new TreeSet<>(session.list(
                "select " + Catalog.nameOf("inhrelid")
                        + " as name from pg_inherits where inhparent = any (?::text[]::regclass[])",
                row -> Catalog.name(row, "name").orElseThrow(),
                alterations.stream()
                        .filter(one -> !one.local().root().isPartitioned())
                        .map(one -> one.name().sql())
                        .toList()));
        alterations.forEach(one -> children.remove(one.name()));
        return List.copyOf(ShapeReader.readLocal(session, children).values());
    }
}
