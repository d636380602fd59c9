package duet.warehouse.schema;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One statement about an object, such as "this role may execute it", that can be made true and false on its own.
 *
 * @param subject what must exist on both sites for the fact to be carried; empty if nothing must
 * @param aspect what it is about; empty for the object's existence
 * @param set the SQL that makes it true. Two sites agree on a fact if this is equal
 * @param unset the SQL that undoes it, or null if it can only be overwritten
 */
record Fact(
        String subject,
        String object,
        String aspect,
        String set,
        @Nullable String unset) {
    List<String> key() {
        return List.of(object, aspect);
    }

    /** The statements may hold passwords. */
    @Override
    public String toString() {
        return object + ": " + aspect;
    }
}
