package duet.model.shape;

import com.fasterxml.jackson.annotation.JsonInclude;
import duet.model.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What, beside its columns, a relation must be rebuilt to change. Names of objects are raw; other texts are SQL.
 *
 * @param ofType the composite type of a typed table
 * @param accessMethod null for the heap; Greenplum 6's storage types go by Greenplum 7's names
 * @param options storage parameters, each as name=value
 * @param partitionKey set for a table that has partitions instead of rows
 * @param partitionOf set for a partition, with its bound
 * @param source a view's query, the clauses that say where an external or foreign table's rows are, or the
 *     statements that set a Greenplum 6 root's subpartition templates
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record Structure(
        boolean unlogged,
        @Nullable String ofType,
        @Nullable String accessMethod,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> options,
        @Nullable String tablespace,
        @Nullable Distribution distribution,
        @Nullable String partitionKey,
        @Nullable TableName partitionOf,
        @Nullable String bound,
        @Nullable String source) {
    public Structure {
        options = Omitted.orEmpty(options);
    }
}
