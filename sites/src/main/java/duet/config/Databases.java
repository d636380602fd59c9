package duet.config;

import com.google.common.base.Ascii;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which databases of the cluster are protected beside the home database, which is the one that the sites name.
 *
 * @param further those that are listed
 * @param home set in the configuration of a further database: the one that it was derived from
 */
public record Databases(
        List<String> further, boolean all, @Nullable Config home) {
    public static final int MOST = 64;

    static Databases read(Section root, Set<String> homeNames) {
        List<String> names = root.oneOrMore("databases", Value.TEXT);
        if (names.size() == 1 && Ascii.equalsIgnoreCase(names.get(0), "all") && !homeNames.contains(names.get(0))) {
            return new Databases(List.of(), true, null);
        }
        if (!names.isEmpty() && Collections.disjoint(names, homeNames)) {
            throw root.error(
                    "databases",
                    "expected all, or a list that includes " + String.join(" or ", homeNames)
                            + ", which the sites name");
        }
        if (names.size() > MOST) {
            throw root.error("databases", "expected at most " + MOST + " names");
        }
        return new Databases(
                names.stream()
                        .filter(name -> !homeNames.contains(name))
                        .distinct()
                        .toList(),
                false,
                null);
    }

    public boolean maybeSeveral() {
        return all || !further.isEmpty();
    }
}
