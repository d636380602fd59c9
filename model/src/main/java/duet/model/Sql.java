package duet.model;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Utf8;
import java.util.Collection;

/** The one place that turns text into SQL identifiers and literals. */
public final class Sql {
    private Sql() {}

    public static String identifier(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public static String identifiers(Collection<String> names) {
        return names.stream().map(Sql::identifier).collect(joining(", "));
    }

    /** Means the same whatever standard_conforming_strings is set to. */
    public static String literal(String text) {
        String quoted = "'" + text.replace("'", "''") + "'";
        return text.contains("\\") ? "E" + quoted.replace("\\", "\\\\") : quoted;
    }

    public static String literals(Collection<String> texts) {
        return texts.stream().map(Sql::literal).collect(joining(", "));
    }

    /** The longest start of a name that fits in this many bytes. */
    public static String shortened(String name, int bytes) {
        String stem = name;
        while (Utf8.encodedLength(stem) > bytes) {
            stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
        }
        return stem;
    }
}
