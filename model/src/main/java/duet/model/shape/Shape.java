package duet.model.shape;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import duet.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A relation with all that belongs to it.
 *
 * @param relations the root first, then its partitions and owned sequences, each after its parent
 * @param sequenceValues these travel with a shape but are no part of its {@link #definition}
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Shape(List<Relation> relations, List<SequenceValue> sequenceValues) {
    public Shape {
        List<Column> shared = relations.get(0).columns();
        relations = relations.stream()
                .map(relation -> relation.isPartition() && relation.columns().isEmpty()
                        ? relation.withColumns(shared)
                        : relation)
                .toList();
        sequenceValues = Omitted.orEmpty(sequenceValues);
    }

    public Relation root() {
        return relations.get(0);
    }

    public TableName name() {
        return root().name();
    }

    /** The physical tables whose rows are copied: the relation itself or its leaves. */
    public List<StoredTable> storedTables() {
        return relations.stream()
                .flatMap(relation -> relation.stored().stream())
                .toList();
    }

    /** What to compare or digest in order to tell whether the shape has changed. */
    public Shape definition() {
        return new Shape(relations, List.of());
    }

    /** The same, with each sequence at its present value instead where that is further on. */
    public Shape notBehind(Map<TableName, SequenceValue> present) {
        Set<TableName> descending = relations.stream()
                .filter(relation -> relation.features().stream()
                        .anyMatch(feature -> feature.kind() == Feature.Kind.SEQUENCE_OPTIONS
                                && feature.definition().contains("INCREMENT BY -")))
                .map(Relation::name)
                .collect(toSet());
        return new Shape(
                relations,
                sequenceValues.stream()
                        .map(own -> {
                            SequenceValue other = present.getOrDefault(own.sequence(), own);
                            int ahead = Long.compare(other.lastValue(), own.lastValue())
                                    * (descending.contains(own.sequence()) ? -1 : 1);
                            return ahead > 0 || (ahead == 0 && other.called()) ? other : own;
                        })
                        .toList());
    }

    /** Thousands of leaves need not each repeat the root's columns. */
    @JsonProperty("relations")
    public List<Relation> abridgedRelations() {
        return relations.stream()
                .map(relation -> relation.isPartition() && relation.columns().equals(root().columns())
                        ? relation.withColumns(List.of())
                        : relation)
                .toList();
    }
}
