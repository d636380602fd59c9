package duet.model.shape;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Privileges that one role gave another.
 *
 * @param column null for the whole relation
 * @param grantee null for PUBLIC
 * @param privileges SQL keywords, in alphabetical order
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record Grant(
        @Nullable String column, @Nullable String grantee, String grantor, List<String> privileges, boolean grantable) {
    public Grant {
        privileges = List.copyOf(privileges);
    }
}
