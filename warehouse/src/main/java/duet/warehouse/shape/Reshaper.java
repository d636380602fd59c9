package duet.warehouse.shape;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.Session;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prepares a standby's relations for the rows of a load. */
public final class Reshaper {
    private final Standby standby;
    private final Session session;
    private final Report report;
    private final List<Shape> wanted;
    private final Set<TableName> wantedNames;
    private final List<Plan> plans = new ArrayList<>();
    private final List<Shape> discarded = new ArrayList<>();

    private Reshaper(Session session, List<Shape> wanted, Collection<TableName> drops) {
        this.standby = Standby.of(session);
        this.session = session;
        this.report = new Report(drops);
        this.wanted = wanted;
        this.wantedNames = names(wanted.stream().flatMap(shape -> shape.relations().stream()));
    }

    /**
     * Creates, alters or rebuilds relations, inside the load's READ COMMITTED transaction, until the wanted shapes'
     * rows fit them. If they already do, it changes nothing and takes no strong lock.
     *
     * @param drops relations to drop
     * @param primaryViews the primary's definitions of the views that depend on the wanted shapes
     */
    public static Reshaping begin(
            Session session, List<Shape> wanted, Collection<TableName> drops, List<Shape> primaryViews) {
        Reshaper reshaper = new Reshaper(session, wanted, drops);
        reshaper.plan(drops);
        Revival revival = new Revival(reshaper.standby, reshaper.report, primaryViews, wanted, drops);
        List<Shape> altered =
                reshaper.plans.isEmpty() && reshaper.discarded.isEmpty() ? List.of() : reshaper.apply(revival);
        Set<TableName> created = names(reshaper.plans.stream()
                .flatMap(plan -> plan.fresh().stream())
                .filter(relation -> relation.stored().isPresent()));
        return new Reshaping(reshaper.standby, reshaper.report, revival, wanted, altered, created);
    }

    private void plan(Collection<TableName> drops) {
        Set<TableName> roots = new HashSet<>(drops);
        wanted.forEach(shape -> roots.add(shape.name()));
        Map<TableName, Shape> local = ShapeReader.readLocal(session, roots);
        Set<TableName> known = names(local.values().stream().flatMap(shape -> shape.relations().stream()));
        // Tables and sequences that the primary has since made part of a wanted shape.
        Map<TableName, Shape> strays =
                ShapeReader.readLocal(session, Sets.difference(wantedNames, Sets.union(known, roots)));
        Map<TableName, Relation> sequences = new HashMap<>();
        Stream.concat(local.values().stream(), strays.values().stream())
                .flatMap(shape -> shape.relations().stream())
                .filter(relation -> relation.kind() == Relation.Kind.SEQUENCE)
                .forEach(sequence -> sequences.put(sequence.name(), sequence));
        for (Shape shape : wanted) {
            Plan plan = Plan.of(standby, shape, localRelations(shape, local.get(shape.name()), sequences));
            if (!plan.isSettled()) {
                plans.add(plan);
            }
        }
        for (Shape stray : strays.values()) {
            if (!stray.root().kind().isSequence()) {
                discarded.add(stray);
                // In case the standby's table was the newer of the two.
                report.followUp(stray.name());
            }
        }
        planDrops(drops, local);
    }

    private static List<Relation> localRelations(
            Shape shape, @Nullable Shape local, Map<TableName, Relation> sequences) {
        Map<TableName, Relation> relations = new LinkedHashMap<>();
        Relation.Kind kind = local == null ? null : local.root().kind();
        boolean ownedByColumn = kind == Relation.Kind.IDENTITY_SEQUENCE;
        if (shape.root().kind() == Relation.Kind.IDENTITY_SEQUENCE && !ownedByColumn) {
            throw Problem.REFUSED.error(shape.name(), "it is the sequence of an identity column. Enqueue its table.");
        }
        if (local != null && (!ownedByColumn || shape.root().kind() == kind)) {
            local.relations().forEach(relation -> relations.put(relation.name(), relation));
        }
        for (Relation relation : shape.relations()) {
            if (relation.kind() == Relation.Kind.SEQUENCE && sequences.containsKey(relation.name())) {
                relations.put(relation.name(), sequences.get(relation.name()));
            }
        }
        return List.copyOf(relations.values());
    }

    private void planDrops(Collection<TableName> drops, Map<TableName, Shape> local) {
        List<TableName> others = new ArrayList<>();
        for (TableName name : drops) {
            Shape shape = local.get(name);
            if (shape == null) {
                others.add(name);
            } else if (wanted.stream().noneMatch(one -> one.name().equals(name))) {
                discarded.add(shape);
            }
        }
        if (!others.isEmpty()) {
            // A leaf goes when its root is copied without it.
            Catalog.byIndex(session, () -> Occupant.of(session, others)).stream()
                    .filter(occupant -> !occupant.isRoot() && !wantedNames.contains(occupant.root()))
                    .forEach(leaf -> report.followUp(leaf.root()));
        }
    }

    /** Returns the shapes, wanted or not, that lack something until the reshaping is finished. */
    private List<Shape> apply(Revival revival) {
        List<Shape> changing = plans.stream().map(Plan::wanted).toList();
        Prerequisites.checkRoles(session, changing);
        if (standby.width() > 0) {
            session.execute("set local gp_use_legacy_hashops = off");
        }
        List<Shape> altered = new ArrayList<>(new Demolition(standby, plans, discarded, wantedNames).run(revival));
        Prerequisites.createSchemas(standby, changing);
        Set<TableName> freshNames = names(plans.stream().flatMap(plan -> plan.fresh().stream()));
        Displacer.free(standby, freshNames, names(changing.stream().map(Shape::root)), report);
        create(revival);
        if (!freshNames.isEmpty()) {
            revival.offerMissingViews();
        }
        revival.begin();
        altered.addAll(changing);
        return altered;
    }

    private void create(Revival revival) {
        CreateSql sql = new CreateSql(standby);
        Script script = new Script();
        // Defaults name sequences, so those come first.
        for (Plan plan : plans) {
            plan.fresh().stream()
                    .filter(relation -> relation.kind() == Relation.Kind.SEQUENCE)
                    .forEach(sequence -> script.addAll(plan.name(), sql.statements(sequence)));
        }
        for (Plan plan : plans) {
            for (Relation relation : plan.fresh()) {
                if (relation.kind().isView()) {
                    revival.require(plan.wanted());
                } else if (!relation.kind().isSequence()) {
                    script.addAll(plan.name(), createTable(sql, plan, relation));
                }
            }
        }
        script.run(standby);
    }

    private List<String> createTable(CreateSql sql, Plan plan, Relation table) {
        if (standby.isClassic() && plan.wanted().root().isPartitioned()) {
            return table.isPartition() ? List.of() : new ClassicPartitions(standby, plan.wanted()).createTree();
        }
        return sql.statements(table);
    }

    private static Set<TableName> names(Stream<Relation> relations) {
        return relations.map(Relation::name).collect(toSet());
    }
}
