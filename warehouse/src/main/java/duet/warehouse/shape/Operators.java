package duet.warehouse.shape;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import duet.model.Json;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Keeps the meaning of what the server prints without its operator's schema: IS DISTINCT FROM, NULLIF, CASE x WHEN,
 * JOIN … USING and comparisons of rows. Read back under the catalog alone, citext's = would become text's.
 *
 * <p>A definition with one of these and an operator from outside the catalog gets a mark, which is an SQL comment. It
 * holds the operators' schemas, in hex, to create the definition under, and a digest of what the definition resolves to.
 * So definitions that print alike and mean different things are unequal wherever they are compared.
 */
public final class Operators {
    private static final Pattern MARK = Pattern.compile("/\\*operators ((?:\\p{XDigit}{2}|,)+) \\p{XDigit}+\\*/");
    // Greenplum 6 keeps the first row's result for all rows if an inner select list has the tree or a set in it.
    private static final String MARK_OF = """
            coalesce((
                select '/*operators ' || string_agg(distinct schema collate "C", ',') || ' '
                    || left(md5(string_agg(name, ' ' order by name collate "C")), 12) || '*/'
                from (select case when kind <> 'funcid' then (
                                 select encode(convert_to(nspname, 'UTF8'), 'hex') from pg_namespace
                                 where oid = (select oprnamespace from pg_operator where oid = id)) end as schema,
                             case kind when 'funcid' then id::regprocedure::text else id::regoperator::text end as name
                      from (select found[1] as kind, id
                            from regexp_matches(case when (%1$s)::text ~ '[{](DISTINCTEXPR|NULLIFEXPR|CASETESTEXPR|ROWCOMPAREEXPR|SUBLINK) |:usingClause [(]'
                                                     then (%1$s)::text end,
                                               ':(opnos?|funcid) (?:[(]o )?([0-9]+(?: [0-9]+)*)', 'g') found,
                                unnest(string_to_array(found[2], ' ')::oid[]) id) ids
                      where id >= 16384) used), '')""";

    private Operators() {}

    /** SQL for the mark of an expression in its stored form, which is empty for nearly all. */
    public static String markOf(String tree) {
        return MARK_OF.formatted(tree);
    }

    /** The path under which a statement means what its definitions meant. */
    public static SearchPath pathFor(String statement) {
        return new SearchPath(MARK.matcher(statement)
                .results()
                .flatMap(mark -> Splitter.on(',').omitEmptyStrings().splitToStream(mark.group(1)))
                .map(hex -> new String(HexFormat.of().parseHex(hex), UTF_8))
                .distinct()
                .toList());
    }

    /** The statement under that path, as one text. */
    public static String resolving(String statement) {
        return pathFor(statement).apply(statement);
    }

    /** Refuses the shapes that have come out with another meaning, as when no one path finds all of their operators. */
    static void requireSameMeaning(Session standby, Collection<Shape> wanted) {
        Map<TableName, List<String>> marked = new HashMap<>();
        wanted.forEach(shape -> marked.put(shape.name(), marksIn(shape)));
        marked.values().removeIf(List::isEmpty);
        ShapeReader.readLocal(standby, marked.keySet()).forEach((name, local) -> {
            if (!marksIn(local).equals(marked.get(name))) {
                throw Problem.MISSING_PREREQUISITE.error(
                        name,
                        "an expression in its definition would use other operators or functions on " + standby.label()
                                + " than on the primary");
            }
        });
    }

    private static List<String> marksIn(Shape shape) {
        return MARK.matcher(Json.write(shape))
                .results()
                .map(MatchResult::group)
                .sorted()
                .toList();
    }
}
