package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Feature;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.dialect.Capability;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Gives relations that have the right structure their owners, grants, features and links. It goes down the trees a
 * level at a time and reads the catalog anew for each, so it need not know what the server passes on to partitions,
 * what names it makes up for that, or what default privileges it hands out.
 */
final class Convergence {
    private final Standby standby;
    private final Report report;
    private final List<Shape> targets;
    private final Set<TableName> required;
    private final Links links;
    private final Map<TableName, Relation> local = new HashMap<>();

    private final List<String> validChecks = new ArrayList<>();

    private record Member(TableName root, Relation relation) {}

    /** @param required the roots that are being loaded; what others cannot get back is reported instead */
    Convergence(Standby standby, Report report, List<Shape> targets, Set<TableName> required) {
        this.standby = standby;
        this.report = report;
        this.targets = targets;
        this.required = required;
        this.links = new Links(standby, report);
    }

    void run() {
        addKeysThatParentsAdopt();
        for (List<Member> level : levels()) {
            read(level);
            if (Displacer.free(standby, claimedIndexNames(level), required, report)) {
                read(level);
            }
            converge(level);
        }
        markChecksValid();
        links.addAll();
        linkChildren();
    }

    /** An inheritance child's copy of a check stays NOT VALID until the child's own rows have come. */
    private void markChecksValid() {
        if (!validChecks.isEmpty()) {
            String checks = "(values " + String.join(", ", validChecks) + ") checks (relation, name)";
            standby.session()
                    .execute(standby.patch("update pg_constraint set convalidated = true from " + checks
                            + " where conrelid = relation and conname = name::name;"
                            + " update pg_class set relname = relname where oid = any (array(select relation from "
                            + checks + "))"));
        }
    }

    /** A partition's primary key can serve its parent's unique constraint, but only if it is there first. */
    private void addKeysThatParentsAdopt() {
        for (Shape shape : targets) {
            Map<TableName, Relation> byName = Maps.uniqueIndex(shape.relations(), Relation::name);
            for (Relation partition : shape.relations()) {
                Relation parent = byName.get(partition.structure().partitionOf());
                partition.features().stream()
                        .filter(key -> parent != null && key.kind() == Feature.Kind.KEY && key.inherited())
                        .filter(key -> requireNonNull(parent).features().stream()
                                .noneMatch(own -> own.definition().equals(key.definition())))
                        // It fails if the partition has the key already.
                        .forEach(key -> standby.attempt(new FeatureSql(standby, partition).add(key)));
            }
        }
    }

    private Collection<List<Member>> levels() {
        Map<Integer, List<Member>> levels = new TreeMap<>();
        for (Shape shape : targets) {
            Map<TableName, Integer> depths = new HashMap<>();
            for (Relation relation : shape.relations()) {
                TableName above =
                        Links.owningTable(relation).orElse(relation.structure().partitionOf());
                int depth = depths.getOrDefault(above, -1) + 1;
                depths.put(relation.name(), depth);
                levels.computeIfAbsent(depth, key -> new ArrayList<>()).add(new Member(shape.name(), relation));
            }
        }
        return levels.values();
    }

    /** A sequence is read by its own name, since it may not belong to its table yet. */
    private void read(List<Member> level) {
        Set<TableName> roots = level.stream()
                .map(member -> member.relation().kind().isSequence()
                        ? member.relation().name()
                        : member.root())
                .collect(toSet());
        for (Shape shape : ShapeReader.readLocal(standby.session(), roots).values()) {
            shape.relations().forEach(relation -> local.put(relation.name(), relation));
        }
    }

    private List<TableName> claimedIndexNames(List<Member> level) {
        List<TableName> names = new ArrayList<>();
        for (Member member : level) {
            FeatureDiff diff = FeatureDiff.between(localOf(member), member.relation());
            Stream.concat(diff.missing().stream(), diff.renamed().values().stream())
                    .filter(FeatureDiff::hasIndex)
                    .forEach(index -> names.add(FeatureSql.indexName(member.relation(), index)));
        }
        return names;
    }

    private void converge(List<Member> level) {
        // A statement's functions are confined only if they exist before it.
        Script functions = new Script();
        Script script = new Script();
        for (Member member : level) {
            Relation wanted = member.relation();
            Relation own = localOf(member);
            FeatureDiff diff = FeatureDiff.between(own, wanted);
            FeatureSql sql = new FeatureSql(standby, wanted);
            script.addAll(member.root(), Privileges.statements(standby, own, wanted));
            if (wanted.kind().isSequence()
                    && own.structure().unlogged() != wanted.structure().unlogged()) {
                script.add(
                        member.root(),
                        "ALTER SEQUENCE " + wanted.name().sql()
                                + (wanted.structure().unlogged() ? " SET UNLOGGED" : " SET LOGGED"));
            }
            Lists.reverse(diff.surplus()).stream()
                    .filter(feature -> !feature.inherited() || sql.canDetach(feature))
                    .forEach(feature -> script.add(member.root(), sql.remove(feature)));
            diff.renamed().forEach((from, to) -> script.add(member.root(), sql.rename(from, to.name())));
            List<Feature> missing = links.take(member.root(), wanted, diff.missing());
            for (Feature feature : diff.isEmpty() ? missing : afterNotNulls(script, member, missing)) {
                if (!diff.lacksOnlyValidation(feature)) {
                    (feature.kind() == Feature.Kind.FUNCTION ? functions : script).add(member.root(), sql.add(feature));
                }
                if (feature.kind() == Feature.Kind.CHECK && FeatureDiff.isProven(feature)) {
                    validChecks.add("(" + Catalog.oidOf(wanted.name()) + "::oid, " + Sql.literal(feature.name()) + ")");
                }
            }
        }
        for (Script some : List.of(functions, script)) {
            if (level.stream().map(Member::root).allMatch(required::contains)) {
                some.run(standby);
            } else {
                some.run(standby, this::reportOrThrow);
            }
        }
    }

    /** Where they are constraints they come first: a key needs them valid, and a check may need the name of one. Returns the rest. */
    private List<Feature> afterNotNulls(Script script, Member member, List<Feature> missing) {
        if (!standby.has(Capability.NOT_NULL_CONSTRAINTS)) {
            return missing;
        }
        Predicate<Feature> isNotNull = feature -> feature.kind() == Feature.Kind.NOT_NULL;
        FeatureSql sql = new FeatureSql(standby, member.relation());
        missing.stream().filter(isNotNull).forEach(feature -> script.add(member.root(), sql.add(feature)));
        script.add(member.root(), NotNulls.settle(standby, member.relation()));
        return missing.stream().filter(isNotNull.negate()).toList();
    }

    private void reportOrThrow(Script.Step step, DuetException reason) {
        if (required.contains(step.root())) {
            throw Script.blame(reason, step.root());
        }
        report.skipped(step.root(), "'" + step.sql() + "'", List.of(), reason);
    }

    private void linkChildren() {
        List<Member> children = targets.stream()
                .map(shape -> new Member(shape.name(), shape.root()))
                .filter(root -> !root.relation().parents().isEmpty()
                        || !localOf(root).parents().isEmpty())
                .toList();
        read(children);
        for (Member child : children) {
            if (!Inheritance.agrees(localOf(child), child.relation())) {
                Inheritance.link(standby, localOf(child), child.relation(), report);
            }
        }
    }

    private Relation localOf(Member member) {
        Relation own = local.get(member.relation().name());
        if (own == null) {
            throw Problem.FAILED.error(member.root(), member.relation().name() + " has vanished from the standby");
        }
        return own;
    }
}
