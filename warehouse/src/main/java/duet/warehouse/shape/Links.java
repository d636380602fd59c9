package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Feature;
import duet.model.shape.Relation;
import duet.warehouse.dialect.Capability;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Features that point at another table, which may be missing or older on the standby. They are added last. */
final class Links {
    private final Standby standby;
    private final Report report;
    private final List<Link> links = new ArrayList<>();

    private record Link(TableName root, Relation relation, Feature feature, List<Feature> comments) {}

    Links(Standby standby, Report report) {
        this.standby = standby;
        this.report = report;
    }

    /** The table that a sequence belongs to. */
    static Optional<TableName> owningTable(Relation relation) {
        return relation.features().stream()
                .filter(feature -> feature.kind() == Feature.Kind.OWNED_BY)
                .findAny()
                .map(Feature::target);
    }

    /** Keeps the links among a relation's missing features, with their comments, and returns the rest. */
    List<Feature> take(TableName root, Relation relation, List<Feature> missing) {
        List<Feature> rest = new ArrayList<>(missing);
        for (Feature feature : missing) {
            if (feature.target() != null) {
                List<Feature> comments = missing.stream()
                        .filter(other -> other.kind() == Feature.Kind.CONSTRAINT_COMMENT
                                && other.name().equals(feature.name()))
                        .toList();
                links.add(new Link(root, relation, feature, comments));
                rest.remove(feature);
                rest.removeAll(comments);
            }
        }
        return rest;
    }

    /** Leaves first: a partitioned table adopts its partitions' foreign keys without checking any row. */
    void addAll() {
        Map<Script.Step, Link> byStep = new HashMap<>();
        Script script = new Script();
        for (Link link : Lists.reverse(links)) {
            String sql = statements(link);
            byStep.put(new Script.Step(link.root(), sql), link);
            script.add(link.root(), sql);
        }
        // If a leaf's key fails, its parent's would check the rows after all, and fail for the same reason.
        script.run(standby, (step, reason) -> {
            Feature feature = requireNonNull(byStep.get(step)).feature();
            TableName target = requireNonNull(feature.target());
            report.skipped(step.root(), "its link to " + target, List.of(target), reason);
        });
    }

    private String statements(Link link) {
        FeatureSql sql = new FeatureSql(standby, link.relation());
        Feature feature = link.feature();
        List<String> statements = new ArrayList<>();
        if (feature.kind() == Feature.Kind.FOREIGN_KEY && wouldCheckRows(link)) {
            statements.add(sql.add(feature) + " NOT VALID");
            statements.add(markValid(link));
        } else {
            statements.add(sql.add(feature));
        }
        link.comments().forEach(comment -> statements.add(sql.add(comment)));
        return String.join("; ", statements);
    }

    private boolean wouldCheckRows(Link link) {
        return standby.has(Capability.ENFORCED_FOREIGN_KEYS)
                && !link.relation().isPartitioned()
                && FeatureDiff.isProven(link.feature());
    }

    /** The primary has checked the rows. Here the other table may be a version behind or ahead. */
    private static String markValid(Link link) {
        return """
                with recursive family(oid) as (
                    select oid from pg_constraint where conrelid = %1$s and conname = %2$s
                    union select k.oid from pg_constraint k, family f where k.conrelid = %1$s and k.conparentid = f.oid)
                update pg_constraint set convalidated = true where oid = any (array(select oid from family)); %3$s""".formatted(
                        Catalog.oidOf(link.relation().name()),
                        Sql.literal(link.feature().name()),
                        CreateSql.touch(link.relation().name()));
    }
}
