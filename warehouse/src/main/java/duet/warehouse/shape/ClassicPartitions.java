package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Distribution;
import duet.model.shape.Placement;
import duet.model.shape.Relation;
import duet.model.shape.Structure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Greenplum 6's partitions, which one statement creates together with their root. */
final class ClassicPartitions {
    private static final Pattern NAMED = Pattern.compile("(?:DEFAULT )?(?:SUB)?PARTITION (\\S+)");
    private static final Pattern FIRST_VALUE = Pattern.compile("VALUES\\( \\((.*?)\\)[,)]|VALUES\\(([^,]*)[,)]");

    private final Standby standby;
    private final CreateSql sql;
    private final Relation root;
    private final boolean adding;
    private final Map<TableName, Relation> byName;
    private final ListMultimap<TableName, Relation> children = ArrayListMultimap.create();

    ClassicPartitions(Standby standby, Plan plan, List<Relation> relations) {
        this.adding = plan.keepsClassicRoot(standby);
        this.standby = standby;
        this.sql = new CreateSql(standby);
        this.root = relations.get(0);
        this.byName = Maps.uniqueIndex(relations, Relation::name);
        relations.stream()
                .filter(Relation::isPartition)
                .forEach(partition -> children.put(parentOf(partition).name(), partition));
    }

    /** A partition's name and bound, from a rule that the server printed with the storage after them. */
    static String withoutStorage(String rule) {
        return SqlText.before(SqlText.before(rule, " WITH ("), " TABLESPACE ").strip();
    }

    /** Other servers print a bound as FOR VALUES or DEFAULT alone. */
    static boolean isOne(Relation relation) {
        String bound = relation.structure().bound();
        return bound != null && !bound.equals("DEFAULT") && !bound.startsWith("FOR VALUES");
    }

    /** The last first, so that the ranks of the others hold. */
    List<String> drop(List<Relation> doomed) {
        return Lists.reverse(topLevel(doomed)).stream()
                .map(partition -> alter(partition, "DROP") + " CASCADE")
                .toList();
    }

    private List<Relation> topLevel(List<Relation> relations) {
        return relations.stream()
                .filter(relation -> root.name().equals(relation.structure().partitionOf()))
                .toList();
    }

    /** Adds top-level partitions, given with all that is below them. There is no clause for their column encodings. */
    List<String> add(List<Relation> fresh) {
        String alter = "ALTER TABLE " + root.name().sql();
        List<String> statements = new ArrayList<>();
        for (Relation partition : topLevel(fresh)) {
            String unnamed =
                    NAMED.matcher(requireNonNull(partition.structure().bound())).lookingAt() ? "" : "PARTITION ";
            statements.add(alter + " ADD " + unnamed + partition.structure().bound() + storage(partition)
                    + partitionsOf(partition));
        }
        String template = root.structure().source();
        if (template != null) {
            // While there is a template, a new partition may not list its own subpartitions.
            statements.add(0, alter + " SET SUBPARTITION TEMPLATE ()");
            statements.add(template);
        }
        fresh.forEach(partition -> statements.addAll(fixUp(partition)));
        return statements;
    }

    List<String> createTree() {
        StringBuilder create = new StringBuilder(sql.create(root, root.name()));
        String keyword = " PARTITION BY ";
        for (Relation level = root;
                level.isPartitioned();
                level = children.get(level.name()).get(0)) {
            create.append(keyword).append(level.structure().partitionKey());
            keyword = " SUBPARTITION BY ";
        }
        List<String> statements = new ArrayList<>(List.of(Operators.resolving(create + partitionsOf(root))));
        statements.add(requireNonNullElse(root.structure().source(), ""));
        statements.addAll(sql.beforeRows(root));
        byName.values().stream()
                .filter(Relation::isPartition)
                .forEach(partition -> statements.addAll(fixUp(partition)));

        return statements;
    }

    private String partitionsOf(Relation parent) {
        return !parent.isPartitioned()
                ? ""
                : children.get(parent.name()).stream().map(this::clause).collect(joining(",\n", " (", ")"));
    }

    private String clause(Relation partition) {
        return partition.structure().bound() + storage(partition) + encodings(partition) + partitionsOf(partition);
    }

    private String storage(Relation partition) {
        Structure structure = partition.structure();
        List<String> options =
                new ArrayList<>(List.of("tablename=" + partition.name().name()));
        options.addAll(resistsInheriting(partition) ? List.of("appendonly=false") : CreateSql.ownOptions(structure));
        StringBuilder clauses = new StringBuilder(" WITH (" + CreateSql.options(options) + ")");
        if (structure.tablespace() != null) {
            clauses.append(" TABLESPACE ").append(Sql.identifier(structure.tablespace()));
        } else if (anyAncestor(partition, ancestor -> ancestor.tablespace() != null)) {
            clauses.append(" TABLESPACE ").append(standby.defaultTablespace());
        }
        return clauses.toString();
    }

    private static String encodings(Relation partition) {
        return partition.columns().stream()
                .filter(column -> column.options() != null)
                .map(column -> " COLUMN " + Sql.identifier(column.name()) + " " + column.options())
                .collect(joining());
    }

    /** A partition that states no storage options would get its parent's, or trip ADD PARTITION up. */
    private boolean resistsInheriting(Relation partition) {
        return CreateSql.ownOptions(partition.structure()).isEmpty()
                && (adding
                        || anyAncestor(
                                partition, ancestor -> !ancestor.options().isEmpty()));
    }

    /** What the partition clause has no words for. */
    private List<String> fixUp(Relation partition) {
        List<String> statements = new ArrayList<>();
        TableName created = new TableName(root.name().schema(), partition.name().name());
        if (partition.kind().isExternal()) {
            TableName spare = new TableName(created.schema(), "duet_external_leaf");
            statements.add(sql.create(partition, spare));
            statements.add("set local gp_enable_exchange_default_partition = on");
            statements.add(alter(partition, "EXCHANGE") + " WITH TABLE " + spare.sql() + " WITHOUT VALIDATION");
            statements.add("DROP TABLE " + spare.sql());
        } else if (resistsInheriting(partition)) {
            statements.add(
                    standby.patch("update pg_class set reloptions = null where oid = " + Catalog.oidOf(created)));
        }
        if (isRandom(partition) && !isRandom(root)) {
            // Only gpexpand leaves a leaf like this, and no other statement can.
            statements.add(ExpandingLeaves.forgetKey(standby, created));
        }
        if (!created.equals(partition.name())) {
            statements.add("ALTER TABLE " + created.sql() + " SET SCHEMA "
                    + Sql.identifier(partition.name().schema()));
        }
        statements.addAll(sql.beforeRows(partition));
        return statements;
    }

    /** ALTER TABLE down to a partition, which is known by its name, its rank or one of its values. */
    private String alter(Relation partition, String verb) {
        Relation parent = parentOf(partition);
        String path = parent.isPartition()
                ? alter(parent, "ALTER")
                : "ALTER TABLE " + root.name().sql();
        String bound = requireNonNull(partition.structure().bound());
        Matcher named = NAMED.matcher(SqlText.masked(bound));
        Matcher value = FIRST_VALUE.matcher(SqlText.masked(bound));
        String identifier;
        if (named.lookingAt()) {
            identifier = bound.substring(named.start(1), named.end(1));
        } else if (value.lookingAt()) {
            int group = value.group(1) != null ? 1 : 2;
            identifier = "FOR (" + bound.substring(value.start(group), value.end(group)) + ")";
        } else {
            identifier = "FOR (RANK(" + (children.get(parent.name()).indexOf(partition) + 1) + "))";
        }
        return path + " " + verb + " PARTITION " + identifier;
    }

    private static boolean isRandom(Relation relation) {
        Distribution distribution = relation.structure().distribution();
        return distribution != null && distribution.placement() == Placement.RANDOM;
    }

    private boolean anyAncestor(Relation relation, Predicate<Structure> test) {
        return relation.isPartition()
                && (test.test(parentOf(relation).structure()) || anyAncestor(parentOf(relation), test));
    }

    private Relation parentOf(Relation partition) {
        return requireNonNull(byName.get(partition.structure().partitionOf()));
    }
}
