package duet.model.shape;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import duet.model.TableName;
import java.util.List;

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
