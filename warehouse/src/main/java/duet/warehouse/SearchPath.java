package duet.warehouse;

import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Sql;
import duet.model.TableName;
import duet.warehouse.dialect.Phrase;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The schemas in which names are looked up for a moment. Duet's sessions otherwise see only the catalog, under which a
 * function whose body names things without their schema cannot run.
 */
public record SearchPath(List<String> schemas) {
    public static final SearchPath PINNED = new SearchPath(List.of());

    private static final String NAME = "\"(?:[^\"]|\"\")++\"|[\\w$\\P{ASCII}]++";
    // Literals are matched only to be passed over.
    private static final Pattern CALL =
            Pattern.compile("'[^']*+'|OPERATOR\\((" + NAME + ")\\.|(" + NAME + ")\\.(?:" + NAME + ")\\(|" + NAME);
    private static final String USUAL = """
            select nspname from pg_namespace n, lateral (
                select min(place) as place from (
                    select strpos(',' || translate(path, ' "', '') || ',', ',' || nspname || ',') as place from (
                        select substr(setting, length('search_path=') + 1) from pg_db_role_setting, unnest(setconfig) setting
                        where setting like 'search\\_path=%' and setdatabase in (0, (select oid from pg_database where datname = current_database()))
                        union all select reset_val from pg_settings where name = 'search_path') paths (path)) places
                where place > 0) p
            where nspname !~ '^pg_' and (place is not null or nspname = 'public' or n.oid in (select extnamespace from pg_extension))
            order by place, nspname""";

    /** SQL for the texts of the expressions that are evaluated when the table with this OID is written or planned. */
    public static String codeOf(Session session, String oid) {
        return "array(select pg_get_indexdef(indexrelid) from pg_index where indrelid = " + oid
                + " and (indexprs is not null or indpred is not null)"
                + session.sql(Phrase.MORE_CODE, oid) + ")";
    }

    /**
     * What a table's expressions, as the server prints them, were most likely written under: the schemas of their
     * functions and of the table, those that the database's users have on their paths, and those of extensions.
     */
    public static SearchPath forCode(Session session, TableName table, List<String> code) {
        Set<String> schemas = code.stream()
                .flatMap(text -> CALL.matcher(text).results())
                .flatMap(call -> Stream.of(call.group(1), call.group(2)))
                .filter(Objects::nonNull)
                .map(TableName::parseSchema)
                .filter(schema -> !schema.equals("pg_catalog"))
                .collect(toCollection(LinkedHashSet::new));
        if (schemas.isEmpty()) {
            return PINNED;
        }
        schemas.add(table.schema());
        schemas.addAll(session.list(USUAL, row -> row.getString(1)));
        return new SearchPath(List.copyOf(schemas));
    }

    /** For those of the tables that need more than the pinned one. */
    public static Map<TableName, SearchPath> of(Session session, List<TableName> tables) {
        Map<TableName, List<String>> code = new HashMap<>();
        session.forEach(
                "select place::int, " + codeOf(session, "id")
                        + " as code from unnest(?::text[]::regclass[]) with ordinality t (id, place)",
                row -> code.put(tables.get(row.getInt(1) - 1), Cells.texts(row, "code")),
                Lists.transform(tables, TableName::sql));
        Map<TableName, SearchPath> paths = new HashMap<>();
        code.forEach((table, texts) -> paths.put(table, forCode(session, table, texts)));
        paths.values().removeIf(SearchPath::isPinned);
        return paths;
    }

    public boolean isPinned() {
        return schemas.isEmpty();
    }

    public SearchPath then(SearchPath other) {
        return new SearchPath(Stream.concat(schemas.stream(), other.schemas.stream())
                .distinct()
                .toList());
    }

    /** The statement, between those that set this path and the pinned one. */
    public List<String> around(String statement) {
        return isPinned() ? List.of(statement) : List.of(set(), statement, PINNED.set());
    }

    /** As one text, so that none of Duet's own queries runs under a path on which others can put functions. */
    public String apply(String statement) {
        return String.join(";\n", around(statement));
    }

    /** Runs the statement, and returns its row count. */
    @CanIgnoreReturnValue
    public long execute(Session session, String statement) {
        return session.executeAll(around(statement)).get(isPinned() ? 0 : 1);
    }

    /** Has the statement sent with the next one if it needs no path. */
    public void defer(Session session, String statement) {
        if (isPinned()) {
            session.defer(statement);
        } else {
            execute(session, statement);
        }
    }

    public String set() {
        return "set search_path = " + value();
    }

    public String value() {
        return "pg_catalog, " + (isPinned() ? "" : Sql.identifiers(schemas) + ", ") + "pg_temp";
    }
}
