package duet.warehouse.code;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.model.TableName;
import duet.warehouse.Cells;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses each relation's {@link Reader}. */
public final class Readers {
    /** Whoever owns a schema can put another relation in a name's place. */
    private static final String WRITER = """
            coalesce((select rolname from pg_roles where oid = c.relowner and not rolsuper),
                     (select rolname from pg_roles where not rolsuper and oid = (
                          select case when pg_get_userbyid(nspowner) = 'pg_database_owner'
                                      then (select datdba from pg_database where datname = current_database()) else nspowner end
                          from pg_namespace where oid = c.relnamespace))) as writer,
            pg_get_userbyid(c.relowner) as owner""";

    private static final Pattern USED = Pattern.compile("(?:funcid|resulttype|consttype) (\\d+)");
    private static final long FIRST_USERS_OID = 16384;

    private final Session session;
    private final Map<List<Object>, Reader> known = new HashMap<>();

    /** What {@link #columns} says of a relation. */
    public record Facts(@Nullable String writer, String owner, List<String> code, String trees) {
        public static Facts of(ResultSet row) throws SQLException {
            return new Facts(
                    row.getString("writer"),
                    row.getString("owner"),
                    Cells.texts(row, "code"),
                    Strings.nullToEmpty(row.getString("trees")));
        }
    }

    public Readers(Session session) {
        this.session = session;
    }

    /** A select list for the row c of pg_class. */
    public static String columns(Session session) {
        return WRITER + ", " + SearchPath.codeOf(session, "c.oid") + " as code, concat("
                + "(select string_agg(concat(indexprs, indpred), '') from pg_index where indrelid = c.oid)"
                + ", "
                + session.sql(
                        Phrase.OF_STATISTICS_EXPRESSIONS,
                        "(select string_agg(stxexprs::text, '') from pg_statistic_ext where stxrelid = c.oid)")
                + ") as trees";
    }

    /** Leaves out the names that mean nothing. */
    public static Map<TableName, Reader> of(Session session, Collection<TableName> relations) {
        Map<TableName, Facts> facts = new HashMap<>();
        session.forEach(
                "select nspname, relname, " + columns(session)
                        + " from pg_class c join pg_namespace n on n.oid = relnamespace"
                        + " where relname = any (?::name[]) and nspname::text = any (?::text[])",
                row -> facts.put(new TableName(row.getString(1), row.getString(2)), Facts.of(row)),
                relations.stream().map(TableName::name).toList(),
                relations.stream().map(TableName::schema).distinct().toList());
        Readers readers = new Readers(session);
        return Maps.toMap(
                Sets.intersection(Set.copyOf(relations), facts.keySet()),
                name -> readers.choose(name, requireNonNull(facts.get(name))));
    }

    /** Runs one query for each group of relations that have the same reader. */
    public static void union(
            Session session, List<TableName> relations, IntFunction<String> branch, Session.RowConsumer consumer) {
        Map<TableName, Reader> readers =
                session.guard().isPresent() || relations.isEmpty() ? Map.of() : of(session, relations);
        IntStream.range(0, relations.size())
                .boxed()
                .collect(Collectors.groupingBy(i -> readers.getOrDefault(relations.get(i), Reader.DIRECT)))
                .forEach((reader, some) -> reader.forEach(
                        session, some.stream().map(branch::apply).collect(joining(" union all ")), consumer));
    }

    public Reader choose(TableName table, Facts facts) {
        Set<Long> functions = USED.matcher(facts.trees())
                .results()
                .map(found -> Long.valueOf(found.group(1)))
                .filter(oid -> oid >= FIRST_USERS_OID)
                .collect(toSet());
        if (functions.isEmpty()) {
            return new Reader(facts.writer(), SearchPath.PINNED, Reader.Code.NONE);
        }
        // The leaves of a table are alike in this.
        return known.computeIfAbsent(
                List.of(functions, table.schema(), facts.owner()), key -> choose(table, facts, functions));
    }

    private Reader choose(TableName table, Facts facts, Set<Long> functions) {
        SearchPath path = SearchPath.forCode(session, table, facts.code());
        Set<String> authors =
                new TreeSet<>(new Reach(session, path.schemas()).from(functions).values());
        if (authors.isEmpty()) {
            return new Reader(facts.writer(), path, path.isPinned() ? Reader.Code.NONE : Reader.Code.AS_OWNER);
        }
        String role = CommonRole.least(
                        session,
                        Stream.concat(Stream.of(facts.owner()), authors.stream())
                                .toList(),
                        authors)
                .orElse("");
        return new Reader(role, path, role.equals(facts.owner()) ? Reader.Code.AS_OWNER : Reader.Code.BELOW_OWNER);
    }
}
