package duet.warehouse.shape;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Column;
import duet.model.shape.Distribution;
import duet.model.shape.Feature;
import duet.model.shape.Placement;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.model.shape.Structure;
import duet.warehouse.dialect.Capability;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a table other columns, storage parameters or another distribution in place. It keeps its identity, so a reader
 * that waits for it goes on, and where the server rewrites nothing it keeps its rows for older snapshots.
 *
 * @param dropped the columns that go, or that come back further on
 * @param retyped the wanted columns that the table has with another type
 */
record Alteration(
        Standby standby, Shape local, Shape wanted, List<Column> dropped, List<Column> retyped, List<Column> added) {
    private static final Pattern LIMITED =
            Pattern.compile("(character varying|bit varying|numeric)(?:\\((\\d+)(,\\d+)?\\))?");
    /** The server refuses to change the type of a column that one of these mentions, or would run it for each row. */
    private static final Set<Feature.Kind> PIN_TYPES =
            EnumSet.of(Feature.Kind.TRIGGER, Feature.Kind.RULE, Feature.Kind.POLICY, Feature.Kind.CHECK);

    private static final Set<Feature.Kind> PIN_STORAGE = EnumSet.of(
            Feature.Kind.DEFAULT,
            Feature.Kind.CHECK,
            Feature.Kind.KEY,
            Feature.Kind.INDEX,
            Feature.Kind.STATISTICS,
            Feature.Kind.FOREIGN_KEY);

    /** Empty if there is nothing to alter, or if the table has to be rebuilt anyway. */
    static Optional<Alteration> of(Standby standby, Shape local, Shape wanted) {
        Relation own = local.root();
        Relation other = wanted.root();
        if (own.kind() != Relation.Kind.TABLE
                || other.kind() != Relation.Kind.TABLE
                || !unalterable(own).equals(unalterable(other))) {
            return Optional.empty();
        }
        List<Column> dropped = new ArrayList<>(own.columns());
        List<Column> retyped = new ArrayList<>();
        List<String> names = Lists.transform(own.columns(), Column::name);
        int kept = 0;
        for (int last = -1; kept < other.columns().size(); kept++) {
            Column column = other.columns().get(kept);
            int at = names.indexOf(column.name());
            if (at <= last || !Objects.equals(own.columns().get(at).options(), column.options())) {
                break;
            }
            last = at;
            dropped.remove(own.columns().get(at));
            if (!own.columns().get(at).type().equals(column.type())) {
                retyped.add(column);
            }
        }
        Alteration alteration = new Alteration(
                standby,
                local,
                wanted,
                dropped,
                retyped,
                other.columns().subList(kept, other.columns().size()));
        return Optional.of(alteration).filter(one -> !one.statements().isEmpty());
    }

    TableName name() {
        return wanted.name();
    }

    /** Whether the server would rewrite the rows, or the old ones would read wrongly. They are then truncated first. */
    boolean empties() {
        return redistributes()
                || (!added.isEmpty() && local.relations().stream().anyMatch(Relation::isAppendOptimized))
                || added.stream().anyMatch(column -> ownColumn(column).isPresent())
                || retyped.stream()
                        .anyMatch(column ->
                                !widens(ownColumn(column).orElseThrow().type(), column.type()));
    }

    /** Whether its old rows would show a NULL where the primary has a default or, after a rename, the old value. */
    boolean misreadsOldRows() {
        return added.stream()
                .anyMatch(column -> !dropped.isEmpty() || column.notNull() || column.defaultValue() != null);
    }

    /** The columns that no view may depend on meanwhile. */
    List<String> disturbed() {
        return Stream.concat(dropped.stream(), retyped.stream())
                .map(Column::name)
                .toList();
    }

    /** The table as it has to be before it is altered: without parents, and without the features that are in the way. */
    Shape bared() {
        boolean empties = empties();
        Relation root = local.root();
        Set<Feature> surplus =
                Set.copyOf(FeatureDiff.between(root, wanted.root()).surplus());
        Predicate<Feature> goes = feature -> surplus.contains(feature)
                || (PIN_TYPES.contains(feature.kind()) && (empties || !retyped.isEmpty()))
                || (PIN_STORAGE.contains(feature.kind()) && empties)
                || (FeatureDiff.hasIndex(feature)
                        && !standby.has(Capability.RETYPES_INDEXED_COLUMNS)
                        && retyped.stream().anyMatch(column -> mentions(feature.definition(), column.name())));
        List<Relation> relations = new ArrayList<>(local.relations());
        relations.set(
                0,
                root.withoutParents()
                        .withFeatures(
                                root.features().stream().filter(goes.negate()).toList()));
        return new Shape(relations, List.of());
    }

    List<String> statements() {
        Relation root = wanted.root();
        String alter = "ALTER TABLE " + name().sql() + " ";
        boolean empties = empties();
        boolean keyed = standby.has(Capability.SEGMENTS) && (redistributes() || (empties && disturbsKey()));
        List<String> statements = new ArrayList<>();
        if (empties) {
            statements.add("TRUNCATE " + name().sql());
        }
        if (keyed && isHashed(local.root())) {
            statements.add(alter + "SET DISTRIBUTED RANDOMLY");
        }
        dropped.forEach(column -> statements.add(alter + "DROP COLUMN " + Sql.identifier(column.name())));
        for (Column column : retyped) {
            String subject = alter + "ALTER COLUMN " + Sql.identifier(column.name());
            statements.add(subject + " DROP DEFAULT");
            statements.add(subject + " TYPE " + column.type() + (empties ? " USING NULL" : ""));
        }
        // A domain's own default would be evaluated.
        added.forEach(column -> statements.add(alter + "ADD COLUMN " + CreateSql.column(root, column.skeleton())
                + (column.generation() == null
                                && column.options() == null
                                && column.type().contains(".")
                        ? " DEFAULT NULL"
                        : "")));
        if (keyed) {
            statements.add(alter + "SET" + new CreateSql(standby).distribution(root));
        }
        statements.addAll(parameters(alter));
        return statements;
    }

    private List<String> parameters(String alter) {
        List<String> own = local.root().structure().options();
        List<String> others = wanted.root().structure().options();
        List<String> statements = new ArrayList<>();
        if (!local.root().isPartitioned() && !Set.copyOf(own).equals(Set.copyOf(others))) {
            own.forEach(option -> statements.add(alter + "RESET (" + option.substring(0, option.indexOf('=')) + ")"));
            others.forEach(option -> statements.add(alter + "SET (" + CreateSql.options(List.of(option)) + ")"));
        }
        return statements;
    }

    private boolean redistributes() {
        return !Objects.equals(local.root().structure().distribution(), standby.distributionFor(wanted.root()));
    }

    private boolean disturbsKey() {
        Distribution distribution = local.root().structure().distribution();
        String key = distribution == null ? "" : Strings.nullToEmpty(distribution.key());
        return disturbed().stream().anyMatch(column -> mentions(key, column));
    }

    private static boolean mentions(String sql, String column) {
        return sql.contains(column.replace("\"", "\"\""));
    }

    private Optional<Column> ownColumn(Column column) {
        return local.root().columns().stream()
                .filter(own -> own.name().equals(column.name()))
                .findAny();
    }

    private static boolean isHashed(Relation relation) {
        Distribution distribution = relation.structure().distribution();
        return distribution != null && distribution.placement() == Placement.HASH;
    }

    /** Whether every value of one type is stored alike in the other. */
    private static boolean widens(String from, String to) {
        Matcher old = LIMITED.matcher(from);
        Matcher wider = LIMITED.matcher(to.equals("text") ? "character varying" : to);
        return old.matches()
                && wider.matches()
                && old.group(1).equals(wider.group(1))
                && (wider.group(2) == null
                        || (old.group(2) != null
                                && Objects.equals(old.group(3), wider.group(3))
                                && Long.parseLong(old.group(2)) <= Long.parseLong(wider.group(2))));
    }

    private static List<@Nullable Object> unalterable(Relation table) {
        Structure structure = table.structure();
        return Arrays.asList(
                structure.unlogged(),
                structure.ofType(),
                structure.accessMethod(),
                structure.tablespace(),
                structure.partitionKey(),
                table.isAppendOptimized() || table.isPartitioned() ? Set.copyOf(structure.options()) : null,
                table.columns().stream()
                        .filter(column -> column.generation() != null)
                        .map(Column::skeleton)
                        .toList());
    }
}
