package duet.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.base.Ascii;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A relation's schema and name, exactly as the catalog stores them. */
public record TableName(String schema, String name) implements Comparable<TableName> {
    /** Stands for all of a PostgreSQL database's large objects, which travel as one table. */
    public static final TableName LARGE_OBJECTS = new TableName("pg_catalog", "pg_largeobject");

    private static final String WORD = "\\s*+(\"(?:[^\"]++|\"\")++\"|[^\\s.\"]++)\\s*+";
    private static final Pattern SPELLING = Pattern.compile(WORD + "\\." + WORD);
    private static final Pattern NEEDS_NO_QUOTES = Pattern.compile("[a-z_][a-z0-9_]*");
    private static final int LONGEST_SPELLING = 1024;
    private static final Comparator<TableName> ORDER =
            Comparator.comparing(TableName::schema).thenComparing(TableName::name);

    /** Reads {@code schema.table} as SQL spells it: unquoted words fold to lower case. */
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static TableName parse(String spelling) {
        Matcher words = SPELLING.matcher(spelling);
        if (spelling.length() > LONGEST_SPELLING || !words.matches()) {
            throw Problem.REFUSED.error("'" + Ascii.truncate(spelling, 200, "...")
                    + "' is not a table name. Expected schema.table, with double quotes as in SQL.");
        }
        return new TableName(unquote(words.group(1)), unquote(words.group(2)));
    }

    /** Reads a schema's name as SQL spells it. */
    public static String parseSchema(String spelling) {
        Matcher word = Pattern.compile(WORD).matcher(spelling);
        if (!word.matches()) {
            throw Problem.USAGE.error(
                    "'" + Ascii.truncate(spelling, 200, "...") + "' is not a schema's name as SQL spells it");
        }
        return unquote(word.group(1));
    }

    /** The name for use in a statement. */
    public String sql() {
        return Sql.identifier(schema) + "." + Sql.identifier(name);
    }

    /** The name for people and stored formats. {@link #parse} reads it back. */
    @JsonValue
    @Override
    public String toString() {
        return spell(schema) + "." + spell(name);
    }

    @Override
    public int compareTo(TableName other) {
        return ORDER.compare(this, other);
    }

    private static String unquote(String word) {
        return word.startsWith("\"")
                ? word.substring(1, word.length() - 1).replace("\"\"", "\"")
                : Ascii.toLowerCase(word);
    }

    private static String spell(String word) {
        return NEEDS_NO_QUOTES.matcher(word).matches() ? word : Sql.identifier(word);
    }
}
