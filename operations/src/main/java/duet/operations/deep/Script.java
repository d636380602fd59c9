package duet.operations.deep;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import duet.model.TextFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A scenario: changes to the primary, and copies to the standbys. A line that starts with {@code -- @} is a directive, and the SQL below it is its body:
 *
 * <pre>
 * on ENGINE        what follows is for postgresql, greenplum or all
 * primary          run the body on the primary; likewise standby and both
 * copy A | B       copy these one after the other; with no names, copy every relation as one group
 * drop A           drop it on the standby
 * sync             run a schema sync, after which another must find nothing to do
 * same             both sites must agree, and do so still after a full refresh
 * expect WHAT      the body must return true on the standby
 * </pre>
 */
public record Script(String name, String text) {
    /** Those that change nothing outside their database. */
    private static final List<String> HARMLESS = List.of(
            "values-and-names",
            "large-tables",
            "columns-and-storage",
            "indexes-constraints-and-triggers",
            "foreign-keys",
            "sequences",
            "views",
            "swaps",
            "inheritance",
            "partitions",
            "partition-bounds",
            "rolling-windows",
            "external-definitions",
            "functions-in-definitions",
            "outdated-types",
            "entanglements");

    /** One directive. */
    public record Step(int line, String directive, String argument, String body) {
        public List<String> tables() {
            return Splitter.on(" | ").omitEmptyStrings().splitToList(argument);
        }
    }

    public static List<Script> all() {
        return HARMLESS.stream()
                .map(name -> new Script(name, TextFiles.resource(Script.class, name + ".sql")))
                .toList();
    }

    public List<Step> stepsOn(boolean greenplum) {
        List<Step> steps = new ArrayList<>();
        boolean applies = true;
        int line = 1;
        for (String section :
                Splitter.onPattern("(?m)^(?=-- @)").omitEmptyStrings().split(text)) {
            List<String> headAndBody = Splitter.on('\n').limit(2).splitToList(section);
            List<String> words = Splitter.on(' ')
                    .limit(2)
                    .trimResults()
                    .splitToList(headAndBody.get(0).substring("-- @".length()) + " ");
            if (words.get(0).equals("on")) {
                applies = Set.of("all", greenplum ? "greenplum" : "postgresql").contains(words.get(1));
            } else if (applies) {
                steps.add(new Step(line, words.get(0), words.get(1), headAndBody.get(1)));
            }
            line += CharMatcher.is('\n').countIn(section);
        }
        return steps;
    }
}
