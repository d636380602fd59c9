package duet.model.shape;

import com.fasterxml.jackson.annotation.JsonInclude;
import duet.model.TableName;
import org.jspecify.annotations.Nullable;

/**
 * Something about a relation that can be added and removed in place.
 *
 * @param name the raw name of the object or column that it is or describes; empty if it is about the whole relation
 * @param definition SQL, whose form depends on the kind
 * @param inherited whether it comes and goes with a feature of a parent
 * @param target the other table that it links to
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record Feature(
        Kind kind,
        @JsonInclude(JsonInclude.Include.ALWAYS) String name,
        @JsonInclude(JsonInclude.Include.ALWAYS) String definition,
        boolean inherited,
        @Nullable TableName target) {
    /** In the order of creation. They are removed in reverse. */
    public enum Kind {
        SEQUENCE_OPTIONS,
        /** One that needs the table, and that the table needs in turn, so that no schema sync can bring it first. */
        FUNCTION,
        COLUMN_STORAGE,
        COLUMN_COMPRESSION,
        COLUMN_STATISTICS,
        COLUMN_OPTIONS,
        DEFAULT,
        /** Its definition is empty, or NO INHERIT. */
        NOT_NULL,
        /** One way in which a column's NOT NULL constraint is not the usual one, such as its name. */
        NOT_NULL_TRAIT,
        CHECK,
        /** A primary key, a unique constraint or an exclusion constraint. */
        KEY,
        INDEX,
        KEY_OPTIONS,
        INDEX_TABLESPACE,
        INDEX_STATISTICS,
        CLUSTER,
        REPLICA_IDENTITY,
        /** A partitioned table's new partitions are heaps, whatever the session's default. */
        HEAP_PARTITIONS,
        STATISTICS,
        TRIGGER,
        TRIGGER_STATE,
        RULE,
        RULE_STATE,
        ROW_SECURITY,
        FORCED_ROW_SECURITY,
        POLICY,
        UNPOPULATED,
        /** Membership in an extension. */
        EXTENSION,
        SECURITY_LABELS,
        COLUMN_SECURITY_LABELS,
        OWNED_BY,
        FOREIGN_KEY,
        COMMENT,
        COLUMN_COMMENT,
        INDEX_COMMENT,
        CONSTRAINT_COMMENT,
        TRIGGER_COMMENT,
        RULE_COMMENT,
        POLICY_COMMENT
    }

    public static Feature of(Kind kind, String name, String definition) {
        return new Feature(kind, name, definition, false, null);
    }
}
