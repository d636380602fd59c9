package duet.model;

import com.google.common.base.Strings;
import duet.model.shape.Shape;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a table was like at some time, in few bytes.
 *
 * @param definition a digest, or empty if it is not known
 * @param fingerprints one for each part, in no particular order, and empty for a part that has none
 */
public record Evidence(String definition, List<String> fingerprints) {
    public static Evidence of(String definition, Stream<@Nullable String> fingerprints) {
        return new Evidence(
                definition, fingerprints.map(Strings::nullToEmpty).sorted().toList());
    }

    public static Evidence of(TableDump table) {
        return of(digestOf(table.shape()), table.parts().stream().map(Part::fingerprint));
    }

    public static String digestOf(Shape shape) {
        return Json.digest(shape.definition());
    }

    /** Whether it can show that a table has not changed. */
    public boolean isWhole() {
        return !fingerprints.contains("");
    }

    public boolean provesSameAs(Evidence other) {
        return isWhole()
                && fingerprints.equals(other.fingerprints)
                && (definition.isEmpty() || other.definition.isEmpty() || definition.equals(other.definition));
    }
}
