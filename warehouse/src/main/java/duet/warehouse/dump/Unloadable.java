package duet.warehouse.dump;

import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableName;
import duet.warehouse.CopySql;
import duet.warehouse.Session;
import duet.warehouse.SqlErrors;
import duet.warehouse.change.Physical;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Refuses, before anything is dumped, a table with values that the server prints but cannot read back. */
public final class Unloadable {
    /** COPY builds each row's text in one buffer, which holds less than this. */
    private static final long LONGEST_ROW = (1L << 30) - 2;
    /** No value that prints that long compresses to less. */
    private static final long LEAST_TOAST = 2 << 20;

    private static final String TOO_LONG = "a row takes over 1 GB as text, more than the server can write or read";
    private static final String NO_INPUT = "%s is not null";
    private static final String OVERLOADED =
            "%%s::oid in (select id from (select oid as id, count(*) over (partition by %2$snamespace, %2$sname) as n from %1$s) o where n > 1)";
    /** By the OID of a type, the condition that such a value meets. */
    private static final Map<Long, String> ONE_WAY = Map.of(
            24L, OVERLOADED.formatted("pg_proc", "pro"),
            2203L, OVERLOADED.formatted("pg_operator", "opr"),
            194L, NO_INPUT,
            3361L, NO_INPUT,
            3402L, NO_INPUT,
            3642L, NO_INPUT,
            5017L, NO_INPUT);
    /** By the OID of a type, the least length of a value's text. Neither expression reads the value. */
    private static final Map<Long, String> LENGTH = Map.of(
            17L, "2::bigint * octet_length(%s)",
            25L, "octet_length(%s)::bigint",
            1043L, "octet_length(%s)::bigint");

    private static final Set<Long> ARRAYS_OF_ONE_WAY = Set.of(1008L, 2208L);

    /** Looks through domains and arrays. */
    private static final String COLUMNS = """
            with recursive columns (name, type, in_array) as (
                select attname, atttypid, false from pg_attribute where attrelid = ?::bigint::oid and attnum > 0
                union all select name, case typtype when 'd' then typbasetype else typelem end, in_array or typtype <> 'd'
                from columns join pg_type t on t.oid = type where typtype = 'd' or typelem <> 0 and typlen = -1 and not in_array)
            select name, type, format_type(type, null), in_array from columns where type < 16384""";

    private Unloadable() {}

    private static boolean mayBeOneWay(long type) {
        return ONE_WAY.containsKey(type) || ARRAYS_OF_ONE_WAY.contains(type) || type >= 16384;
    }

    public static void refuse(Session session, TableName root, Physical part) {
        if (part.toastBytes() < LEAST_TOAST && part.types().stream().noneMatch(Unloadable::mayBeOneWay)) {
            return;
        }
        Map<String, String> reasons = new LinkedHashMap<>();
        List<String> lengths = new ArrayList<>();
        session.forEach(
                COLUMNS,
                row -> {
                    String column = Sql.identifier(row.getString(1));
                    String condition = ONE_WAY.get(row.getLong(2));
                    String length = LENGTH.get(row.getLong(2));
                    if (condition != null) {
                        reasons.put(
                                row.getBoolean(4)
                                        ? "exists (select from unnest(" + column + ") duet_value where "
                                                + condition.formatted("duet_value") + ")"
                                        : condition.formatted(column),
                                "column " + column + " has a value of type " + row.getString(3)
                                        + " that the server cannot read back. Change its type to text");
                    } else if (length != null && !row.getBoolean(4) && part.toastBytes() >= LEAST_TOAST) {
                        lengths.add("coalesce(" + length.formatted(column) + ", 0)");
                    }
                },
                part.oid());
        if (!lengths.isEmpty()) {
            reasons.put(String.join(" + ", lengths) + " > " + LONGEST_ROW, TOO_LONG);
        }
        reasons.forEach((condition, reason) -> {
            String query = "select count(*) > 0 from " + CopySql.rowsOf(part.table()) + " where " + condition;
            if (part.reader().one(session, query, row -> row.getBoolean(1))) {
                throw Problem.REFUSED.error(root, reason);
            }
        });
    }

    /** Escapes and other types can make a row that long too, which shows only when it is printed. */
    static DuetException explain(DuetException failure) {
        return SqlErrors.stateOf(failure).equals("54000")
                        || failure.getMessage().contains("invalid memory alloc request size")
                ? Problem.REFUSED.error(TOO_LONG + ", or is damaged: " + failure.getMessage(), failure.getCause())
                : failure;
    }
}
