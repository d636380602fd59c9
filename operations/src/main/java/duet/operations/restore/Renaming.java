package duet.operations.restore;

import com.google.common.base.Utf8;
import com.google.common.collect.Lists;
import duet.model.Json;
import duet.model.Part;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableDump;
import duet.model.TableName;
import duet.model.shape.Column;
import duet.model.shape.Feature;
import duet.model.shape.Relation;
import duet.model.shape.SequenceValue;
import duet.model.shape.Shape;
import duet.model.shape.Structure;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Defines a copy of a table under another name. The copy has the original's columns, storage, partitions, indexes and
 * privileges, but nothing that would tie it to other tables or draw on their sequences.
 */
final class Renaming {
    private static final Set<Feature.Kind> INDEXES = EnumSet.of(Feature.Kind.KEY, Feature.Kind.INDEX);
    private static final Set<Feature.Kind> KEPT = EnumSet.of(
            Feature.Kind.COLUMN_STORAGE,
            Feature.Kind.COLUMN_COMPRESSION,
            Feature.Kind.COLUMN_STATISTICS,
            Feature.Kind.COLUMN_OPTIONS,
            Feature.Kind.NOT_NULL,
            Feature.Kind.NOT_NULL_TRAIT,
            Feature.Kind.CHECK,
            Feature.Kind.ROW_SECURITY,
            Feature.Kind.FORCED_ROW_SECURITY,
            Feature.Kind.POLICY,
            Feature.Kind.UNPOPULATED,
            Feature.Kind.SECURITY_LABELS,
            Feature.Kind.COLUMN_SECURITY_LABELS,
            Feature.Kind.COMMENT,
            Feature.Kind.COLUMN_COMMENT);
    /** With a suffix it stays within 63 bytes. */
    private static final int LONGEST_STEM = 50;

    private static final int LONGEST_NAME = 63;

    private final TableDump table;
    private final TableName target;

    Renaming(TableDump table, TableName target) {
        if (Math.max(Utf8.encodedLength(target.schema()), Utf8.encodedLength(target.name())) > LONGEST_NAME) {
            throw Problem.USAGE.error(target, "a name may take at most " + LONGEST_NAME + " bytes");
        }
        this.table = table;
        this.target = target;
    }

    TableDump apply() {
        List<Relation> relations = table.shape().relations().stream()
                .filter(relation ->
                        relation.name().equals(table.name()) || !relation.kind().isSequence())
                .map(this::copy)
                .toList();
        List<SequenceValue> ownValue = table.shape().sequenceValues().stream()
                .filter(value -> value.sequence().equals(table.name()))
                .map(value -> new SequenceValue(target, value.lastValue(), value.called()))
                .toList();
        return new TableDump(
                new Shape(relations, ownValue),
                table.parts().stream()
                        .map(part -> new Part(
                                nameOf(part.table()),
                                part.columns(),
                                null,
                                part.types(),
                                part.format(),
                                part.change(),
                                part.slices()))
                        .toList(),
                null);
    }

    private Relation copy(Relation relation) {
        // A materialized view's rows are wanted, and not its hold on the tables that it reads.
        Relation.Kind kind = relation.stored().isPresent() ? Relation.Kind.TABLE : relation.kind();
        Structure old = relation.structure();
        TableName parent = old.partitionOf();
        Structure structure = new Structure(
                old.unlogged(),
                null,
                old.accessMethod(),
                old.options(),
                old.tablespace(),
                old.distribution(),
                old.partitionKey(),
                parent == null ? null : nameOf(parent),
                old.bound(),
                kind == Relation.Kind.TABLE ? null : old.source());
        List<Feature> features = relation.features().stream()
                .filter(feature -> KEPT.contains(feature.kind()) || INDEXES.contains(feature.kind()))
                // It says only that the original has a parent.
                .filter(feature -> feature.kind() != Feature.Kind.NOT_NULL_TRAIT || !feature.inherited())
                .map(feature -> new Feature(
                        feature.kind(),
                        INDEXES.contains(feature.kind())
                                ? derived(new TableName(relation.name().schema(), feature.name()))
                                : feature.name(),
                        feature.definition(),
                        feature.inherited() && parent != null,
                        null))
                .toList();
        return new Relation(
                nameOf(relation.name()),
                kind,
                structure,
                Lists.transform(relation.columns(), Renaming::copy),
                List.of(),
                relation.owner(),
                relation.customPrivileges(),
                relation.grants(),
                features);
    }

    private static Column copy(Column column) {
        String value = column.defaultValue();
        return new Column(
                column.name(),
                column.type(),
                column.notNull(),
                value == null || value.contains("nextval(") ? null : value,
                column.computed() ? column.generation() : null,
                column.computed(),
                column.options(),
                false);
    }

    private TableName nameOf(TableName relation) {
        return relation.equals(table.name()) ? target : new TableName(target.schema(), derived(relation));
    }

    /** Partitions and indexes share their schema's names, so within the same schema they need new ones. */
    private String derived(TableName original) {
        if (target.name().equals(table.name().name())
                && original.schema().equals(table.name().schema())) {
            return original.name();
        }
        String stem = target.name()
                + (original.name().startsWith(table.name().name())
                        ? original.name().substring(table.name().name().length())
                        : "_" + original.name());
        return Sql.shortened(stem, LONGEST_STEM) + "_"
                + Json.digest(List.of(target, original)).substring(0, 10);
    }
}
