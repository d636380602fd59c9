package duet.warehouse.code;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.collect.Sets;
import duet.model.Sql;
import duet.model.TableName;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The names that a piece of SQL may refer to. It errs on the side of too many. */
record Mentions(Set<TableName> names) {

    private static final String NAME = "\"(?:[^\"]|\"\")++\"|[\\w$\\P{ASCII}]++";
    private static final String OPERATOR = "[-+*/<>=~!@#%^&|`?]++";
    private static final String QUOTED = "'[^']*+(?:''[^']*+)*+'";
    private static final Pattern TOKEN =
            Pattern.compile("(?s)(\\$\\w*+\\$).*?\\1|E?" + QUOTED + "|(DO E?" + QUOTED + "|" + NAME + ")");
    private static final Pattern REFERENCE =
            Pattern.compile("(::\\s*+|FUNCTION )?(?:(" + NAME + ")\\s*+\\.\\s*+)?(" + NAME + "|" + OPERATOR + ")");
    private static final Pattern PRINTED =
            Pattern.compile("(?:(?i:function|procedure|aggregate|references) [^(;]*+)|(::|OPERATOR\\()?(" + NAME
                    + ")\\.(" + NAME + "|" + OPERATOR + ")(\\()?|" + NAME);
    private static final Pattern PATH = Pattern.compile("search_path ?= ?((?:(?:" + NAME + ")(?:, ?)?)++)");

    /** Without its literals, and so without functions' bodies. */
    static String codeOf(String statement) {
        return TOKEN.matcher(statement).replaceAll(found -> found.group(2) == null ? " " : "$2");
    }

    /** @param onlyCasts for a statement that evaluates nothing but the constants in it */
    static Mentions inCode(String code, boolean onlyCasts) {
        return in(code, pathsIn(code), prefix -> onlyCasts ? prefix.startsWith("::") : !prefix.startsWith("FUNCTION"));
    }

    /** The functions and operators that the code calls and the types that it casts to, as the server prints them. */
    static Mentions printedIn(String code) {
        return new Mentions(
                code.contains("DO '") || code.contains("DO E'")
                        ? Set.of()
                        : PRINTED.matcher(code)
                                .results()
                                .filter(found ->
                                        found.group(2) != null && (found.group(1) != null || found.group(4) != null))
                                .map(found -> new TableName(plain(found.group(2)), plain(found.group(3))))
                                .filter(name -> !name.schema().startsWith("pg_"))
                                .collect(toSet()));
    }

    /** A body may build statements from its literals. */
    static Mentions inBody(String body, Collection<String> path) {
        return in(body, Sets.union(Set.copyOf(path), pathsIn(body)), prefix -> true);
    }

    /** The schemas that the text puts on the search path. */
    static Set<String> pathsIn(String sql) {
        return PATH.matcher(sql)
                .results()
                .flatMap(path -> Pattern.compile(NAME).matcher(path.group(1)).results())
                .map(schema -> plain(schema.group()))
                .filter(schema -> !schema.startsWith("pg_"))
                .collect(toCollection(LinkedHashSet::new));
    }

    private static Mentions in(String sql, Set<String> path, Predicate<String> counts) {
        Set<TableName> names = new HashSet<>();
        // NULLIF and its like do not spell their operator.
        path.forEach(schema -> names.add(new TableName(schema, "=")));
        REFERENCE
                .matcher(sql)
                .results()
                .filter(found -> counts.test(Strings.nullToEmpty(found.group(1))))
                .forEach(found -> (found.group(2) == null ? path : Set.of(plain(found.group(2))))
                        .forEach(schema -> names.add(new TableName(schema, plain(found.group(3))))));
        names.removeIf(name -> name.schema().equals("pg_catalog"));
        return new Mentions(names);
    }

    /** As the server folds and cuts a name. */
    private static String plain(String word) {
        return Sql.shortened(
                word.startsWith("\"")
                        ? word.substring(1, word.length() - 1).replace("\"\"", "\"")
                        : Ascii.toLowerCase(word),
                63);
    }
}
