package duet.warehouse.shape;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The primary holds its rows, so the standby takes them as they are. What would compute a value again, or could refuse one
 * that the primary has, is switched off in the catalog while they are loaded. No other transaction sees that, and it locks
 * no reader out.
 */
public final class Restraints {
    /** Whether a check could answer otherwise than it did when the row was written. */
    private static final String FICKLE = """
            (conbin::text ~ '[{](SQLVALUEFUNCTION|COERCEVIAIO|COERCETODOMAIN|SUBLINK) ' or exists (
                select from regexp_matches(conbin::text, ':(?:op)?funcid ([0-9]+)', 'g') found
                where (select oid >= 16384 or provolatile <> 'i' from pg_proc where oid = found[1]::oid)))""";
    // Each part gives: whether it concerns only the nodes that store rows, what switches it off, and what switches it
    // on again.
    private static final String QUERY = """
            with recursive tables (id, columns) as (select unnest(?::text[]::regclass[])::oid, unnest(?::int[])),
            types (id) as (
                select atttypid from pg_attribute where attrelid = any (array(select id from tables)) and attnum > 0 and atttypid >= 16384
                union select part from types, unnest((
                    select array[t.typelem, t.typbasetype] || array(select atttypid from pg_attribute where attrelid = t.typrelid and attnum > 0)
                        || array(select rngsubtype from pg_range where rngtypid = t.oid)
                    from pg_type t where t.oid = types.id)) part where part >= 16384)
            select true, 'pg_class set relchecks = ', '0', relchecks::text, 'oid = ' || oid::text from pg_class c
            where oid = any (array(select id from tables)) and relchecks > 0
              and exists (select from pg_constraint where conrelid = c.oid and contype = 'c' and %s offset 0)
            union all
            select true, 'pg_attribute set attstorage = ', '''m''', '''p''', format('(attrelid, attnum) = (%%s, %%s)', attrelid, attnum)
            from pg_attribute where attrelid = any (array(select id from tables)) and attnum > 0 and attstorage = 'p' and attlen = -1
              and (select typstorage from pg_type where oid = atttypid) <> 'p'
            union all
            %s
            union all
            select false, 'pg_type set typnotnull = ', 'false', 'true', 'oid = ' || oid::text from pg_type
            where ? and oid = any (array(select id from types)) and typnotnull
            """;
    // Takes which constraints to look at, and which of those must go even if they only compare values.
    private static final String DOMAIN_CHECKS = """
            select false, 'pg_constraint set contype = ', '''x''', '''c''', 'oid = ' || oid::text from pg_constraint
            where %s and contypid <> 0 and contype = 'c' and (%s or\s""" + FICKLE + ")";

    private static final String NOT_NULLS = """
            select false, 'pg_attribute set attnotnull = ', 'false', 'true', format('(attrelid, attnum) = (%s, %s)', attrelid, attnum)
            from pg_attribute where attrelid = ?::text::regclass and attname = any (?::name[]) and attnotnull""";

    private record Restraint(boolean ofRows, String lift, String restore) {
        static Restraint of(ResultSet row) throws SQLException {
            String update = "update " + row.getString(2);
            String where = " where " + row.getString(5);
            return new Restraint(
                    row.getBoolean(1), update + row.getString(3) + where, update + row.getString(4) + where);
        }
    }

    private Restraints() {}

    /**
     * A version that lacks a table's generated columns leaves them to the server.
     *
     * @param anyValues whether domains are to take every value, NULL too. It makes the loads that share such a domain take turns
     */
    static void liftDuring(
            Standby standby, List<Shape> wanted, List<StoredTable> tables, boolean anyValues, Runnable load) {
        Session session = standby.session();
        List<StoredTable> plain = tables.stream()
                .filter(table -> table.storage() != Storage.LARGE_OBJECTS)
                .toList();
        List<Restraint> restraints = new ArrayList<>(session.list(
                QUERY.formatted(
                                FICKLE,
                                DOMAIN_CHECKS.formatted(
                                        "contypid = any (array(select id from types))",
                                        anyValues ? "true" : "not convalidated"))
                        + session.sql(Phrase.GENERATION_RESTRAINTS) + "\n" + session.sql(Phrase.PUBLICATION_RESTRAINTS),
                Restraint::of,
                Lists.transform(plain, table -> table.name().sql()),
                Lists.transform(plain, table -> table.columns().size()),
                anyValues));
        Set<TableName> loaded = Set.copyOf(Lists.transform(plain, StoredTable::name));
        wanted.stream()
                .flatMap(shape -> shape.relations().stream())
                .filter(relation -> loaded.contains(relation.name()))
                .forEach(table -> restraints.addAll(unprovenNotNulls(session, table)));
        session.execute(patch(standby, restraints, Restraint::lift));
        load.run();
        session.execute(patch(standby, restraints, Restraint::restore));
    }

    /**
     * Runs work without those of these constraints that are domains' checks and do more than compare values. The server runs
     * them even to parse a constant, with the session's rights, and a built-in function can run any SQL.
     */
    public static <T> T withoutDomainChecks(Session session, Collection<Long> constraints, Supplier<T> work) {
        List<Restraint> checks = constraints.isEmpty()
                ? List.of()
                : session.list(DOMAIN_CHECKS.formatted("oid = any (?::oid[])", "false"), Restraint::of, constraints);
        if (checks.isEmpty()) {
            return work.get();
        }
        Standby standby = Standby.of(session);
        session.runUsersCode(patch(standby, checks, Restraint::lift), false, row -> {});
        T result = work.get();
        session.runUsersCode(patch(standby, checks, Restraint::restore), true, row -> {});
        return result;
    }

    /** Adds a check that the primary has validated to a domain, without running it. */
    public static String trusting(Session session, String addition, String domain, String quotedName) {
        return addition.endsWith(" NOT VALID")
                ? addition
                : addition + " NOT VALID;\n"
                        + Standby.of(session)
                                .patch("update pg_constraint set convalidated = true where contypid = "
                                        + Sql.literal(domain) + "::regtype and quote_ident(conname) = "
                                        + Sql.literal(quotedName));
    }

    private static List<Restraint> unprovenNotNulls(Session session, Relation table) {
        List<String> columns = NotNulls.unproven(table);
        return columns.isEmpty()
                ? List.of()
                : session.list(NOT_NULLS, Restraint::of, table.name().sql(), columns);
    }

    private static String patch(Standby standby, List<Restraint> restraints, Function<Restraint, String> update) {
        List<String> patches = new ArrayList<>();
        Multimaps.index(restraints, Restraint::ofRows).asMap().forEach((ofRows, some) -> {
            String updates = some.stream().map(update).collect(joining(";\n"));
            patches.add(ofRows ? standby.patchSegments(updates) : standby.patch(updates));
        });
        return String.join(";\n", patches);
    }
}
