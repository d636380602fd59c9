package duet.model;

import static java.util.stream.Collectors.joining;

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
}
