package duet.warehouse.shape;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.warehouse.Session;
import java.util.List;
import java.util.function.Function;

/**
 * The primary holds its rows, so the standby takes them as they are. What would compute a value again, or could refuse one
 * that the primary has, is switched off in the catalog while they are loaded. No other transaction sees that, and it locks
 * no reader out.
 */
final class Restraints {
    /** Whether an expression in its stored form could answer otherwise than it did when the row was written. */
    static final String FICKLE = """
            (%1$s::text ~ '[{](SQLVALUEFUNCTION|COERCEVIAIO|COERCETODOMAIN|SUBLINK) ' or exists (
                select from regexp_matches(%1$s::text, ':(?:op)?funcid ([0-9]+)', 'g') found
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
            select false, 'pg_constraint set contype = ', '''x''', '''c''', 'oid = ' || oid::text from pg_constraint
            where contypid = any (array(select id from types)) and contype = 'c' and (not convalidated or %1$s)
            union all
            select false, 'pg_type set typnotnull = ', 'false', 'true', 'oid = ' || oid::text from pg_type
            where ? and oid = any (array(select id from types)) and typnotnull
            """;
    private static final String GENERATED = """
            union all
            select false, 'pg_attribute set attgenerated = ', '''''', '''s''', format('(attrelid, attnum) = (%s, %s)', attrelid, attnum)
            from tables, pg_attribute where attrelid = id and attgenerated = 's'
              and columns = (select count(*) from pg_attribute where attrelid = id and attnum > 0 and not attisdropped and attgenerated <> 'v')""";

    // A published table refuses DELETE unless it has a replica identity.
    private static final String PUBLISHED = """
            union all
            select true, 'pg_class set relreplident = ', '''f''', quote_literal(relreplident::text), 'oid = ' || oid::text from pg_class
            where oid = any (array(select id from tables)) and relkind = 'r' and relreplident <> 'f' and exists (select from pg_publication)
              and pg_get_replica_identity_index(oid) is null""";

    private record Restraint(boolean ofRows, String lift, String restore) {}

    private Restraints() {}

    /**
     * A version that lacks a table's generated columns leaves them to the server.
     *
     * @param nulls whether domains are to take NULL too. It makes the loads that share such a domain take turns
     */
    static void liftDuring(Standby standby, List<StoredTable> tables, boolean nulls, Runnable load) {
        Session session = standby.session();
        List<StoredTable> plain = tables.stream()
                .filter(table -> table.storage() != Storage.LARGE_OBJECTS)
                .toList();
        List<Restraint> restraints = session.list(
                QUERY.formatted(FICKLE.formatted("conbin"))
                        + Catalog.since(session, 12, GENERATED + "\n" + PUBLISHED, ""),
                row -> new Restraint(
                        row.getBoolean(1),
                        "update " + row.getString(2) + row.getString(3) + " where " + row.getString(5),
                        "update " + row.getString(2) + row.getString(4) + " where " + row.getString(5)),
                Lists.transform(plain, table -> table.name().sql()),
                Lists.transform(plain, table -> table.columns().size()),
                nulls);
        patch(standby, restraints, Restraint::lift);
        load.run();
        patch(standby, restraints, Restraint::restore);
    }

    private static void patch(Standby standby, List<Restraint> restraints, Function<Restraint, String> update) {
        Multimaps.index(restraints, Restraint::ofRows).asMap().forEach((ofRows, some) -> {
            String updates = some.stream().map(update).collect(joining(";\n"));
            standby.session().execute(ofRows ? standby.patchSegments(updates) : standby.patch(updates));
        });
    }
}
