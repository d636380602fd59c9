package duet.warehouse.heaps;

import com.google.common.collect.Lists;
import duet.model.RowKey;
import duet.model.Sql;
import duet.warehouse.Session;
import duet.warehouse.change.Physical;
import duet.warehouse.dialect.Phrase;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The columns that tell a heap's rows apart, of which there may be none. Keys are compared as they print, so a type's own idea
 * of equality, and its code, play no part.
 *
 * @param constraint what its parents demand of a partition's rows, and what domains may demand of its values
 */
public record UniqueKey(List<Column> columns, String constraint) {
    private static final Set<Long> INTEGERS = Set.of(20L, 21L, 23L);
    private static final Set<Long> TEXTS = Set.of(25L, 1043L);

    /** So many neighbouring integers share a bucket, since they tend to come and go together. */
    private static final int NEIGHBOUR_BITS = 5;

    private static final String PRIME = "2147483647::bigint";

    private static final String QUERY = """
            select attname, atttypid from pg_attribute, (
              select key from pg_index i, lateral (select (indkey::int2[])[0:%s - 1] as key) k
              where indrelid = '%2$d' and indisunique and indisvalid and indpred is null and indexprs is null
                and key <@ array(select attnum from pg_attribute where attrelid = '%2$d' and attnotnull)
                and not exists (select from pg_constraint where conrelid = '%2$d' and contype = 'n' and not convalidated and conkey && key)
              order by cardinality(key), not indisprimary, key limit 1) best
            where attrelid = '%2$d' and attnum = any (key) order by attnum""";

    /** Arrays, ranges and composite types can hide a domain at any depth, so a table with a user's type answers to all. */
    private static final String CONSTRAINTS = """
            select concat(%s, case when exists (select from pg_attribute where attrelid = '%d' and atttypid >= 16384) then array(
                select oid from pg_constraint where contypid <> 0 union all select oid from pg_type where typnotnull order by 1)::text end)""";

    /** One of them. A load may have users' schemas on its path, so every operator here has its operands' exact types. */
    public record Column(String name, long type) {
        boolean isInteger() {
            return INTEGERS.contains(type);
        }

        String value() {
            String column = Sql.identifier(name);
            return isInteger()
                    ? column + "::bigint"
                    : "(" + (TEXTS.contains(type) ? column + "::text" : "pg_catalog.concat(" + column + ")")
                            + " collate \"C\")";
        }

        /** Two integers that have little to do with each other. */
        List<String> hashes() {
            return isInteger()
                    ? List.of("pg_catalog.hashint8(" + value() + ")", "(" + value() + " % " + PRIME + ")::int")
                    : List.of(
                            "pg_catalog.hashtext(" + value() + ")",
                            "pg_catalog.hashtext(" + value() + " || '.'::text)");
        }
    }

    public static UniqueKey of(Session session, Physical table) {
        Supplier<List<String>> constraint = session.later(
                CONSTRAINTS.formatted(session.sql(Phrase.PARTITION_CONSTRAINT, "'" + table.oid() + "'"), table.oid()),
                row -> row.getString(1));
        List<Column> columns = session.list(
                QUERY.formatted(session.sql(Phrase.KEY_COLUMNS), table.oid()),
                row -> new Column(row.getString(1), row.getLong(2)));
        return new UniqueKey(
                table.table().columns().containsAll(Lists.transform(columns, Column::name)) ? columns : List.of(),
                constraint.get().get(0));
    }

    /** The number of buckets is a power of two. */
    public RowKey in(int buckets) {
        if (columns.isEmpty()) {
            return RowKey.NONE;
        }
        Column first = columns.get(0);
        List<String> hashes = columns.size() == 1 ? first.hashes() : List.of(mixed(0), mixed(1));
        String place = columns.size() == 1 && first.isInteger()
                ? "pg_catalog.hashint8(" + first.value() + " >> " + NEIGHBOUR_BITS + ")"
                : hashes.get(0);
        return new RowKey(
                columns.stream()
                        .map(column -> column.isInteger() ? "bigint" : "text")
                        .toList(),
                columns.stream().map(Column::value).toList(),
                "(" + place + " & " + (buckets - 1) + ")",
                hashes);
    }

    private String mixed(int which) {
        return columns.stream()
                .map(column -> column.hashes().get(which))
                .reduce((mix, next) -> "pg_catalog.hashint8(" + mix + " * 1000003::bigint + " + next + ")")
                .orElseThrow();
    }
}
