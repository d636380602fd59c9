package duet.warehouse.shape;

import com.google.common.collect.Lists;
import duet.model.DuetException;
import duet.model.TableName;
import duet.model.Units;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Prepares a standby's relations for the rows of a load. */
public final class Reshaper {
    private static final Logger LOG = LoggerFactory.getLogger(Reshaper.class);

    private final Standby standby;
    private final Report report;
    private final Revival revival;
    /** The shapes, wanted or not, that lack something until the reshaping is finished. */
    private final Map<TableName, Shape> altered = new LinkedHashMap<>();

    private final Set<TableName> created = new HashSet<>();

    private final Set<TableName> reduced = new HashSet<>();

    private Reshaper(Standby standby, List<Shape> wanted, Collection<TableName> drops, List<Shape> primaryViews) {
        this.standby = standby;
        report = new Report(drops);
        revival = new Revival(standby, report, primaryViews, wanted, drops);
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
        return begin(session, Standby.of(session).width(), wanted, drops, primaryViews);
    }

    /** For a caller that knows the number of segments. */
    public static Reshaping begin(
            Session session, int segments, List<Shape> wanted, Collection<TableName> drops, List<Shape> primaryViews) {
        Standby standby = new Standby(session, segments);
        session.guard()
                .ifPresent(guard -> guard.expectOwners(Stream.concat(
                                wanted.stream(),
                                primaryViews.stream().filter(view -> view.root().holdsRows()))
                        .map(shape -> shape.root().owner())
                        .toList()));
        List<Shape> relations = wanted.stream()
                .filter(shape -> !shape.name().equals(TableName.LARGE_OBJECTS))
                .toList();
        Reshaper reshaper = new Reshaper(standby, relations, drops, primaryViews);
        Survey survey = new Survey(standby, relations, drops, reshaper.report);
        List<Alteration> alterations = survey.alterations();
        if (!alterations.isEmpty()) {
            Reshaper inPlace = new Reshaper(standby, relations, drops, primaryViews);
            Optional<DuetException> refusal = standby.attempt(() -> inPlace.alter(alterations, primaryViews));
            refusal.ifPresent(reason -> LOG.info(
                    "{}: rebuilt, not altered: {}",
                    Units.some(Lists.transform(alterations, Alteration::name)),
                    reason.getMessage()));
            if (refusal.isEmpty()) {
                reshaper = inPlace;
                survey = new Survey(standby, relations, drops, inPlace.report);
            }
        }
        reshaper.reshape(survey);
        return new Reshaping(
                standby,
                reshaper.report,
                reshaper.revival,
                relations,
                List.copyOf(reshaper.altered.values()),
                reshaper.created,
                reshaper.reduced);
    }

    private void alter(List<Alteration> alterations, List<Shape> primaryViews) {
        avoidLegacyDefaults();
        alterations.forEach(one -> altered.put(one.name(), one.wanted()));
        new Alterations(standby, alterations)
                .run(revival, primaryViews)
                .forEach(bystander -> altered.putIfAbsent(bystander.name(), bystander));
        alterations.stream().filter(Alteration::misreadsOldRows).forEach(one -> reduced.add(one.name()));
        alterations.stream()
                .filter(Alteration::empties)
                .flatMap(one -> one.wanted().storedTables().stream())
                .forEach(table -> created.add(table.name()));
    }

    private void avoidLegacyDefaults() {
        standby.session().execute(standby.session().sql(Phrase.AVOID_LEGACY_DEFAULTS));
    }

    private void reshape(Survey survey) {
        boolean hasAltered = !altered.isEmpty();
        List<Plan> plans = survey.plans(true);
        if (plans.isEmpty() && survey.discarded.isEmpty() && !hasAltered) {
            return;
        }

        apply(survey, plans);
        // Greenplum 6's ADD PARTITION cannot say all that CREATE TABLE can. Where it fell short, start from the root.
        List<Shape> trees = plans.stream()
                .filter(plan -> plan.keepsClassicRoot(standby))
                .map(Plan::wanted)
                .toList();
        Survey again = new Survey(standby, trees, List.of(), report);
        List<Plan> misfits = again.plans(false).stream().filter(Plan::rebuilds).toList();
        if (!misfits.isEmpty()) {
            apply(again, misfits);
        }
        if (hasAltered || plans.stream().anyMatch(Plan::rebuilds)) {
            revival.offerMissingViews();
        }
        revival.begin();
    }

    private void apply(Survey survey, List<Plan> plans) {
        List<Shape> shapes = plans.stream().map(Plan::wanted).toList();
        Prerequisites.checkRoles(standby.session(), shapes);
        avoidLegacyDefaults();
        plans.stream()
                .filter(plan -> plan.doomed().stream()
                        .anyMatch(relation -> relation.stored().isPresent()))
                .forEach(plan -> reduced.add(plan.name()));
        shapes.forEach(shape -> altered.put(shape.name(), shape));
        new Demolition(standby, plans, survey.discarded, survey.wantedNames)
                .run(revival)
                .forEach(bystander -> altered.putIfAbsent(bystander.name(), bystander));
        Prerequisites.createSchemas(standby, shapes);
        List<Relation> fresh =
                plans.stream().flatMap(plan -> plan.fresh().stream()).toList();
        Displacer.free(
                standby,
                Lists.transform(fresh, Relation::name),
                Set.copyOf(Lists.transform(shapes, Shape::name)),
                report);
        create(plans);
        fresh.stream().filter(relation -> relation.stored().isPresent()).forEach(table -> created.add(table.name()));
        plans.stream().filter(Plan::populates).forEach(plan -> created.add(plan.name()));
    }

    private void create(List<Plan> plans) {
        CreateSql sql = new CreateSql(standby);
        Script script = new Script();
        // Defaults name sequences, so those come first.
        for (Plan plan : plans) {
            plan.fresh().stream()
                    .filter(relation -> relation.kind() == Relation.Kind.SEQUENCE)
                    .forEach(sequence -> script.addAll(plan.name(), sql.statements(sequence)));
        }
        List<String> additions = new ArrayList<>();
        for (Plan plan : plans) {
            List<Relation> fresh = plan.fresh().stream()
                    .filter(relation -> !relation.kind().isSequence())
                    .toList();
            if (fresh.isEmpty()) {
                continue;
            }
            if (plan.wanted().root().kind().isView()) {
                revival.require(plan.wanted());
            } else if (plan.keepsClassicRoot(standby)) {
                additions.add(String.join(
                        ";\n",
                        new ClassicPartitions(standby, plan, plan.wanted().relations()).add(fresh)));
            } else if (plan.isClassicTree(standby)) {
                script.addAll(
                        plan.name(),
                        new ClassicPartitions(standby, plan, plan.wanted().relations()).createTree());
            } else {
                fresh.forEach(table -> script.addAll(
                        plan.name(),
                        ExpandingLeaves.create(standby, plan.wanted().root(), table)));
            }
        }
        script.run(standby);
        additions.forEach(standby::attempt);
    }
}
