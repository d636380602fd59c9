package duet.model.shape;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * A Greenplum distribution policy.
 *
 * @param key for HASH, the columns with any operator classes, as SQL in parentheses
 * @param partial whether the table spans fewer segments than its cluster has
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record Distribution(Placement placement, @Nullable String key, int segments, boolean partial) {
    /** The policy that stands for this one in a cluster of the given width. */
    public Distribution on(int width) {
        boolean narrower = partial && segments < width;
        return new Distribution(placement, key, narrower ? segments : width, narrower);
    }
}
