package duet.model.shape;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * A column. Every text but the name is SQL.
 *
 * @param type with a COLLATE clause unless the collation is the type's own
 * @param generation the GENERATED clause of a computed or identity column
 * @param options the encoding of a column-oriented table's column, or the options of a foreign table's
 * @param inherited whether only inheritance parents declare it; never set for a partition
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record Column(
        String name,
        String type,
        boolean notNull,
        @Nullable String defaultValue,
        @Nullable String generation,
        boolean computed,
        @Nullable String options,
        boolean inherited) {
    /** The column without what can be changed in place. */
    public Column skeleton() {
        return new Column(name, type, false, null, generation, computed, options, false);
    }

    public Column nullable() {
        return new Column(name, type, false, defaultValue, generation, computed, options, inherited);
    }
}
