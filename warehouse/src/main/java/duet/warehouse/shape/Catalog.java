package duet.warehouse.shape;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Relation;
import duet.warehouse.Cells;
import duet.warehouse.Session;
import duet.warehouse.dialect.Capability;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/** What all of this package's catalog queries share. */
final class Catalog {
    private Catalog() {}

    /**
     * Runs queries, inside the caller's transaction, so that they cost the same in a catalog of any size and with any
     * statistics. For the same reason they use subqueries, never joins that the planner could turn around. They do not
     * wait for locks either, which printing a view, rule or policy takes on the tables that it reads.
     */
    static <T> T byIndex(Session session, Supplier<T> queries) {
        Map<String, String> settings = new TreeMap<>(Map.of("enable_seqscan", "off", "lock_timeout", "1ms"));
        if (session.has(Capability.GENERIC_PLANS)) {
            settings.put("plan_cache_mode", "force_generic_plan");
        }
        Supplier<List<String>> before = set(session, settings.keySet(), settings.values());
        T result = queries.get();
        set(session, settings.keySet(), before.get());
        return result;
    }

    @CanIgnoreReturnValue
    private static Supplier<List<String>> set(Session session, Collection<String> names, Collection<String> values) {
        return session.later(
                "select current_setting(n), set_config(n, v, true) from unnest(?::text[], ?::text[]) s(n, v)",
                row -> row.getString(1),
                names,
                values);
    }

    /** SQL for the name of the relation with an OID, as {@link #name} reads it. */
    static String nameOf(String oid) {
        return "(select array[(select nspname::text from pg_namespace where oid = nc.relnamespace), nc.relname::text]"
                + " from pg_class nc where nc.oid = " + oid + ")";
    }

    /** SQL for the comment on an object. */
    static String commentOn(String catalog, String oid, String column) {
        return "(select description from pg_description where objoid = " + oid + " and classoid = '" + catalog
                + "'::regclass and objsubid = " + column + ")";
    }

    /** SQL for the security labels of a relation or a column, as a VALUES list. */
    static String labelsOn(String oid, String column) {
        return "(select string_agg(format('(%L, %L)', provider, label), ', ' order by provider) from pg_seclabel where objoid = "
                + oid + " and classoid = 'pg_class'::regclass and objsubid = " + column + ")";
    }

    /** SQL for the OIDs of a relation and, if it is partitioned, of all its partitions. */
    static String treeOf(Relation relation) {
        return relation.isPartitioned()
                ? "array(with recursive tree(id) as (select " + oidOf(relation.name())
                        + "::oid union all select inhrelid from pg_inherits, tree where inhparent = id) select id from tree)"
                : "array[" + oidOf(relation.name()) + "::oid]";
    }

    /** SQL for an array of name=value options, spelt as in an OPTIONS clause, or with an equals sign as in SET. */
    static String optionList(String array, String separator) {
        return "(select string_agg(quote_ident(option_name) || '" + separator
                + "' || quote_literal(option_value), ', ')" + " from pg_options_to_table(" + array + "))";
    }

    /** SQL for a relation's OID. */
    static String oidOf(TableName name) {
        return Sql.literal(name.sql()) + "::regclass";
    }

    /** A parameter for {@code ?::oid[]}. */
    static String oids(Collection<Long> oids) {
        return oids.stream().map(String::valueOf).collect(joining(",", "{", "}"));
    }

    static Optional<TableName> name(ResultSet row, String column) throws SQLException {
        List<String> parts = Cells.texts(row, column);
        return parts.isEmpty() ? Optional.empty() : Optional.of(new TableName(parts.get(0), parts.get(1)));
    }
}
